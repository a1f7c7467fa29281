"""What `--language` knows of each language: its abbreviations and its clitics."""

import re
from typing import NamedTuple

from colligate.base.errors import InputError

# Titles and the like, which stand before a capital and all but never end a sentence.
COMMON_ABBREVIATIONS = (
    "Capt Col Dr Dra Gen Gov Hon Hr Lt MM Maj Messrs Mlle Mme Mr Mrs Ms Mt Prof Rep Rev Sen Sgt Sig Sr Sra "
    "Srta St cf viz vs"
)
DOTLESS_I = ("tr", "az")
_CODE = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,8})*")


class Language(NamedTuple):
    names: str
    """Other ways to ask for it."""
    abbreviations: str
    proclitics: str = ""
    """Elided words, which are cut from the start of the next."""
    enclitics: str = ""


LANGUAGES = {
    "en": Language(
        "eng english",
        "Adm Cmdr Cpl Fr Ft Mmes Msgr Pres Pvt Revd Supt Fig Vol ch fig pp vol",
        enclitics="n't 's 'm 'd 'll 're 've",
    ),
    "de": Language(
        "deu ger german deutsch",
        "Abb Abs Bd Dipl Fr Frl Hl Hrn Ing Kap Nr bzw ca evtl geb gest ggf hl inkl sog vgl",
        enclitics="'s",
    ),
    "es": Language(
        "spa spanish español", "Av Avda Dña Excma Excmo Gral Ilmo Ing Lic Sras Sres Sta Sto núm pág"
    ),
    "fr": Language(
        "fra fre french français",
        "Mgr Mlles Mmes Pr Ste av chap éd env pp vol",
        proclitics="c' ç' d' j' l' m' n' s' t' qu' jusqu' lorsqu' puisqu' quoiqu'",
    ),
    "it": Language(
        "ita italian italiano",
        "Avv Cav Comm Dott Ing Mons On Rag Sigg art avv cav cfr comm dott ing mons on pag prof rag sig",
        proclitics=(
            "agl' alcun' all' anch' bell' buon' c' ch' ciascun' coll' com' cos' cent' d' dagl' dall' degl' "
            "dell' dev' dov' foss' gl' gliel' grand' l' m' mezz' n' neanch' negl' nell' nessun' nient' ogn' "
            "ond' pover' qual' qualch' qualcos' qualcun' quand' quant' quarant' quegl' quell' quest' s' "
            "sant' senz' sott' sugl' sull' t' tant' trent' tutt' un' v' vent'"
        ),
    ),
}


def find_language(code: str) -> tuple[str, Language]:
    """ICU's name for the locale, and the language's rules. Only some languages have any."""
    typed = code.strip().lower().replace("_", "-")
    name, dash, region = typed.partition("-")
    for known, language in LANGUAGES.items():
        if name == known or name in language.names.split():
            return known + dash + region, language
    if not _CODE.fullmatch(typed):
        raise InputError(
            f"--language {code} is not a language code; use {', '.join(LANGUAGES)}, or another such as ja."
        )
    return typed, Language("", "")

from colligate.cli import main

main()

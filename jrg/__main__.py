from jrg.cli import main

main()

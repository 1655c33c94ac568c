from gregaria.cli import main

main()

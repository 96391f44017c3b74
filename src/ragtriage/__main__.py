from ragtriage.cli.main import main

main()

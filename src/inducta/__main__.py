from inducta.cli import main

main()

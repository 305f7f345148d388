from wavesift.cli import main

main()

from _tilewright_command import main

main()

from memclean.cli import main

main()

from furball_cli import main

raise SystemExit(main())

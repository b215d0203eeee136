"""`python server.py` is `botsys serve`. `uvicorn server:app` reads the BOTSYS_* variables."""

import sys

from botsys.cli import main
from botsys.server.app import create_app
from botsys.server.settings import server_settings

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
elif __name__ != "__mp_main__":  # Worker processes import this file, and make their own app.
    settings = server_settings()
    app = create_app(settings)
    if settings.token_is_generated:
        print(f"To train and change models, open /?token={settings.admin_token}", flush=True)

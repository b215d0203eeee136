"""The concrete trainers. Every trainer class in this package is found by its `game`.

botsys imports them as `botsys.trainers`, so they must import each other relatively.
"""

from pkgutil import extend_path

# Once installed, this package would hide a user's own `trainers/` that has no `__init__.py`.
__path__ = extend_path(__path__, __name__)

import sys

from scripted_client import MODELS, complete

sys.stdout.write(complete(MODELS[0], "".join(sys.stdin)))

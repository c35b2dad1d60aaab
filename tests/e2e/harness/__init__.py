"""What the end-to-end tests share. HALFTRIP_BIN names the folder of the programs, built or installed."""

import sys
from pathlib import Path

# bench/ has the simulated clusters and the hosts in namespaces.
sys.path.append(str(Path(__file__).parents[3] / "bench"))

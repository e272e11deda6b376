"""Runs scim2-tester, and prints each check's status and reason as JSON.

Usage: TOKEN=... scim.py URL
"""

import json
import os
import sys

import httpx2
from scim2_client.engines.httpx2 import SyncSCIMClient
from scim2_tester import check_server

headers = {"authorization": f"Bearer {os.environ['TOKEN']}"}
with httpx2.Client(base_url=sys.argv[1], headers=headers, timeout=60) as http:
    results = check_server(SyncSCIMClient(http), seed=1)
print(json.dumps([{"id": it.id, "status": it.status.name, "reason": it.reason} for it in results]))

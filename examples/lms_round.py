"""An LMS's whole round over the REST API. It can be run again and again.

It needs `pip install requests standardwebhooks`. Set FNNLAB_URL, and FNNLAB_TOKEN to an
integration key. The service needs FNNLAB_ALLOWED_HOSTS=localhost.
"""

import os
from http.server import BaseHTTPRequestHandler, HTTPServer

import requests
from standardwebhooks import Webhook


def call(method, path, body=None, token=os.environ["FNNLAB_TOKEN"]):
    url, headers = f"{os.environ['FNNLAB_URL']}/api/v1{path}", {"Authorization": f"Bearer {token}"}
    reply = requests.request(method, url, json=body, headers=headers, timeout=40)
    if not reply.ok:
        raise SystemExit(f"{method} {path}: {reply.text}")
    return reply.content and reply.json()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        ended.add(Webhook(webhook["secret"]).verify(body, dict(self.headers))["data"]["run_id"])
        self.send_response(204)
        self.end_headers()


server, ended = HTTPServer(("127.0.0.1", 0), Receiver), set()
address = f"http://localhost:{server.server_port}"
webhook = call("POST", "/webhooks", {"url": address, "events": ["run.ended"]})

users = ["user-1", "user-2", "user-3"]
course = call("POST", "/classes", {"external_id": "course-7", "name": "10b", "seats": users})
path, seats = f"/classes/{course['id']}", course["seats"]
task = call("POST", f"{path}/assignments", {"external_id": "activity-1", "lesson": "digits"})

each = [{"seat_id": seat["id"], "spec": {"seed": seed}} for seed, seat in enumerate(seats)]
runs = call("POST", f"{path}/runs", {"base": {"dataset": "moons"}, "runs": each})["items"]
while len(ended) < len(runs):
    server.handle_request()
print("Picture:", call("POST", f"/runs/{runs[0]['id']}/embed-link")["url"])

# The LMS would put this link in an iframe. Here we play the pupil's browser.
link = call("POST", f"/seats/{seats[0]['id']}/sign-in-link", {"assignment_id": task["id"]})
pupil = call("POST", "/session", token=link["url"].split("#visit=")[1].split("/")[0])["token"]
call("POST", f"/assignments/{task['id']}/answers/count", {"answer": "650"}, pupil)

for grade in call("GET", f"/assignments/{task['id']}/grades")["items"]:
    print(grade["external_id"], grade["points"], "of", grade["most_points"])
call("DELETE", f"/webhooks/{webhook['id']}")

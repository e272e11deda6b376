"""An OTLP/HTTP receiver on the official definitions, which files what it takes as JSON lines.

Usage: collector.py PORT FOLDER. It adds to `spans.jsonl` and `logs.jsonl` there.
It wants the header `Authorization: Bearer collector-key`.
"""

import json
import sys
from collections.abc import Iterable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as logs
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as traces
from opentelemetry.proto.common.v1.common_pb2 import KeyValue
from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord
from opentelemetry.proto.resource.v1.resource_pb2 import Resource
from opentelemetry.proto.trace.v1.trace_pb2 import Span

PROTOBUF = "application/x-protobuf"


class Collector(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.headers["authorization"] != "Bearer collector-key":
            self.send_error(HTTPStatus.UNAUTHORIZED)
        elif self.headers["content-type"] != PROTOBUF:
            self.send_error(HTTPStatus.UNSUPPORTED_MEDIA_TYPE)
        elif self.path == "/v1/traces":
            for source in traces.ExportTraceServiceRequest.FromString(body).resource_spans:
                for scope in source.scope_spans:
                    keep("spans.jsonl", source.resource, scope.spans)
            self.answer(traces.ExportTraceServiceResponse())
        elif self.path == "/v1/logs":
            for origin in logs.ExportLogsServiceRequest.FromString(body).resource_logs:
                for group in origin.scope_logs:
                    keep("logs.jsonl", origin.resource, group.log_records)
            self.answer(logs.ExportLogsServiceResponse())
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def answer(self, message: Message) -> None:
        self.send_response_only(HTTPStatus.OK)
        self.send_header("content-type", PROTOBUF)
        self.send_header("content-length", str(message.ByteSize()))
        self.end_headers()
        self.wfile.write(message.SerializeToString())


def keep(name: str, resource: Resource, records: Iterable[Span | LogRecord]) -> None:
    """Writes every field, so that a test can also tell what was not sent."""
    with open(folder / name, "a") as file:
        for record in records:
            fields = MessageToDict(record, preserving_proto_field_name=True)
            ids = {it: getattr(record, it).hex() for it in fields if it.endswith("_id")}
            maps = {"attributes": plain(record.attributes), "resource": plain(resource.attributes)}
            print(json.dumps(fields | ids | maps), file=file)


def plain(attributes: Iterable[KeyValue]) -> dict[str, object]:
    return {it.key: it.value.string_value or MessageToDict(it.value) for it in attributes}


port, folder = int(sys.argv[1]), Path(sys.argv[2])
server = HTTPServer(("127.0.0.1", port), Collector)
print(f"Bound to {port}", flush=True)
server.serve_forever()

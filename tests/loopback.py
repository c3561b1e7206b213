"""A server on 127.0.0.1 that speaks the Anthropic, OpenAI and Ollama APIs to the real SDKs."""

import json
import re
import threading
import time
import zlib
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from pydantic_core import to_jsonable_python

from benchmarks.label_judge import empty_reply, probe_reply, read_message
from memclean.core.paging import pages

DIMENSIONS = 64


def hashed_vector(text, size=DIMENSIONS):
    """A bag of words: quick, repeatable, and close for texts that share words."""
    vector = np.full(size, 0.01, np.float32)
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode("utf-8", "replace")) % size] += 1
    return vector / np.linalg.norm(vector)


class Server:
    """Calls `route(method, path, body, headers)`, which returns a status and a body."""

    def __init__(self):
        outer = self
        self.requests = []
        self.drips = False

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                sent = self.rfile.read(int(self.headers.get("content-length") or 0))
                body = json.loads(sent) if sent else None
                path = self.path.partition("?")[0]
                outer.requests.append((path, body))
                status, reply = outer.route(self.command, path, body, self.headers)
                data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                self.send_response(status)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(data)))
                self.send_header("retry-after-ms", "1")
                self.send_header("retry-after", "0")
                self.end_headers()
                for piece in pages(data, 1 if outer.drips else len(data) or 1):
                    self.wfile.write(bytes(piece))
                    time.sleep(0.02 * outer.drips)

            do_GET = do_POST = do_PUT = respond  # noqa: N815

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # clients that time out hang up
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def claude_message(text, stop_reason="end_turn"):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "claude",
        "content": [{"type": "text", "text": text}],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": 300, "output_tokens": 50, "cache_read_input_tokens": 900},
    }


def chat_completion(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "local",
        "choices": [{"index": 0, "finish_reason": finish_reason, "message": message}],
        "usage": {"prompt_tokens": 1200, "completion_tokens": 50, "total_tokens": 1250},
    }


def ollama_message(text):
    return {"model": "local", "message": {"role": "assistant", "content": text}, "done": True}


def notes_in(body):
    return read_message(body["messages"][-1]["content"])


class Api(Server):
    """`reply` judges a group's notes; `fault`, if it returns a response, takes its place."""

    def __init__(self):
        self.reply = lambda notes: empty_reply()
        self.fault = lambda notes: None
        self.knows_the_probe = True
        self.judged = []
        self.batches = {}
        self.batches_ended = False
        super().__init__()

    def route(self, method, path, body, headers):
        if "bad-key" in (headers.get("x-api-key", "") + headers.get("authorization", "")):
            return 401, {"error": {"type": "authentication_error", "message": "bad-key is wrong"}}
        if path.startswith("/v1/messages/batches"):
            return self._batch(path, body)
        if path in ("/v1/messages", "/v1/chat/completions"):
            return self._judge(body, claude_message if path == "/v1/messages" else chat_completion)
        if path == "/api/chat":
            return self._judge(body, ollama_message)
        if path == "/api/tags":
            return 200, {"models": [{"name": "hashed:latest", "model": "hashed:latest"}]}
        if path in ("/v1/embeddings", "/api/embed"):
            texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
            turned = "other" in body["model"]
            vectors = [hashed_vector(text)[:: -1 if turned else 1].tolist() for text in texts]
            packed = [b64encode(np.float32(vector).tobytes()).decode() for vector in vectors]
            chosen = packed if body.get("encoding_format") == "base64" else vectors
            data = [
                {"index": i, "embedding": v, "object": "embedding"} for i, v in enumerate(chosen)
            ]
            return 200, {"embeddings": vectors, "data": data, "model": "hashed", "object": "list"}
        return (200, {}) if path.startswith("/ping") else (404, {})

    def _judge(self, body, wrap):
        notes = notes_in(body)
        if self.knows_the_probe and (reply := probe_reply(notes)):
            return 200, wrap(json.dumps(reply))
        self.judged.append(notes)
        return self.fault(notes) or (200, wrap(json.dumps(self.reply(notes))))

    def _batch(self, path, body):
        name = path.split("/")[4] if body is None else f"batch-{len(self.batches)}"
        if body:
            self.batches[name] = body["requests"]
        if name not in self.batches:
            return 404, {"error": {"type": "not_found_error", "message": "gone"}}
        if path.endswith("/results"):
            lines = [
                {
                    "custom_id": request["custom_id"],
                    "result": {
                        "type": "succeeded",
                        "message": self._judge(request["params"], claude_message)[1],
                    },
                }
                for request in reversed(self.batches[name])
            ]
            return 200, "\n".join(map(json.dumps, lines)).encode()
        return 200, {
            "id": name,
            "type": "message_batch",
            "processing_status": "ended" if self.batches_ended else "in_progress",
            "results_url": f"{self.url}/v1/messages/batches/{name}/results",
        }


class QdrantApi(Server):
    """Qdrant's REST API over its in-memory client, with a key and strict mode's page limit."""

    key = "qdrant-secret"

    def __init__(self, client):
        self.client = client
        super().__init__()

    def route(self, method, path, body, headers):
        if headers.get("api-key") != self.key:
            return 403, {"status": {"error": "Invalid api-key"}}
        if (body or {}).get("limit", 0) > 4:
            return 400, {"status": {"error": "Limit exceeded"}}
        result = self._answer(method, path.split("/")[2:], body)
        return 200, {"result": to_jsonable_python(result), "status": "ok", "time": 0}

    def _answer(self, method, parts, body):
        from qdrant_client.models import PointStruct

        if not parts:
            return self.client.get_collections()
        name, *action = parts
        if action == ["exists"]:
            return {"exists": self.client.collection_exists(name)}
        if action == ["points", "scroll"]:
            points, offset = self.client.scroll(
                name,
                limit=body["limit"],
                offset=body.get("offset"),
                with_vectors=body["with_vector"],
            )
            return {"points": points, "next_page_offset": offset}
        if action == ["points", "delete"]:
            return self.client.delete(name, body["points"])
        if method == "PUT":
            return self.client.upsert(name, [PointStruct(**point) for point in body["points"]])
        return self.client.retrieve(name, body["ids"], with_vectors=body["with_vector"])

"""A stand-in for Discord's REST API and gateway, on 127.0.0.1. It notes each request that Discord would refuse."""

import asyncio
import itertools
import json
import time
from collections import Counter
from dataclasses import dataclass, field

from aiohttp import web

from tests.discord import limits

TOKEN = "the-bots.s3cret.token"
APP, GUILD, OWNER = "100", "200", "9"
TABLE, DOCKS, LOG, BACK_ROOM = "301", "302", "303", "304"
STORYTELLERS_ROLE, MEMBERS_ROLE, ADMINISTRATORS_ROLE, BOTS_ROLE = "400", "401", "402", "403"
TEXT, VOICE, THREAD, PRIVATE_THREAD, FORUM = 0, 2, 11, 12, 15
VIEW, SEND, ATTACH, HISTORY, MANAGE_SERVER = 1 << 10, 1 << 11, 1 << 15, 1 << 16, 1 << 5
ADMINISTRATOR, CONNECT, SEND_IN_THREADS = 1 << 3, 1 << 20, 1 << 38
EPHEMERAL = 64
NOW = "2026-01-01T00:00:00+00:00"


def user(id):
    return {"id": id, "username": f"user{id}", "discriminator": "0", "avatar": None, "global_name": "Sam"}


BOT = user(APP) | {"username": "Vitae", "bot": True, "mfa_enabled": False, "flags": 0}


def answer(body, status=200):
    # discord.py compares the content type exactly, so web.json_response's charset breaks it.
    return web.Response(body=json.dumps(body).encode(), status=status, content_type="application/json")


def refusal(status, code, message):
    return answer({"code": code, "message": message}, status)


def not_now(status, seconds):
    response = answer({"message": "Not now", "retry_after": seconds}, status)
    response.headers.update({"Via": "1.1 google", "Retry-After": str(int(seconds))})
    return response


def overwrite(id, *, allow=0, deny=0, member=False):
    return {"id": id, "type": int(member), "allow": str(allow), "deny": str(deny)}


@dataclass
class Exchange:
    """One interaction, and the bot's answers to it."""

    event: dict
    sent_at: float = field(default_factory=time.monotonic)
    callback: dict | None = None
    reply: dict | None = None


class Discord:
    def __init__(self):
        self.ids = itertools.count((int(time.time() * 1000) - 1420070400000) << 22)
        self.faults, self.events, self.ops, self.commands = [], [], [], []
        self.exchanges = {}
        self.messages = {channel: [] for channel in (TABLE, DOCKS, LOG, BACK_ROOM)}
        self.overwrites = {
            BACK_ROOM: [
                overwrite(GUILD, deny=VIEW),
                overwrite(STORYTELLERS_ROLE, allow=VIEW),
                overwrite(APP, allow=VIEW, member=True),
            ]
        }
        self.roles_of = {}
        # What a channel has that a text channel has not.
        self.kinds = {}
        self.invited, self.has_the_bot, self.counts_roles = True, True, True
        self.granted = VIEW | SEND | ATTACH | HISTORY
        self.requests, self.unseen, self.remembers_nonces = [], set(), False
        # By method and the end of a path, what the next requests meet: a status, "dropped" or "unanswered".
        self.mishaps = {}
        self.gateway_is_down = False
        # The channels where the bot may not post, and those where a post arrives but its answer is lost.
        self.forbidden, self.answers_lost = set(), set()
        # By channel: the refusal that every post meets, and an event that every post waits for.
        self.refusals, self.slow = {}, {}
        self.deleted = set()
        self.connected = asyncio.Event()

    async def start(self):
        app = web.Application(client_max_size=10 << 20)
        app.router.add_get("/gateway{rest:/?}", self.gateway)
        for method, path, handler in [
            ("get", "/users/@me", lambda *_: answer(BOT)),
            ("get", "/oauth2/applications/@me", self.application),
            ("put", "/applications/{application_id}/guilds/{guild_id}/commands", self.sync),
            ("post", "/interactions/{interaction_id}/{interaction_token}/callback", self.callback),
            ("patch", "/webhooks/{webhook_id}/{webhook_token}/messages/@original", self.reply),
            ("get", "/guilds/{guild_id}", self.guild),
            ("get", "/guilds/{guild_id}/members/{user_id}", lambda r, _: answer(self.member(r.match_info["user_id"]))),
            ("get", "/guilds/{guild_id}/roles/member-counts", self.role_counts),
            ("get", "/channels/{channel_id}", self.get_channel),
            ("get", "/channels/{channel_id}/messages", self.history),
            ("post", "/channels/{channel_id}/messages", self.post),
            ("patch", "/channels/{channel_id}/messages/{message_id}", self.edit),
        ]:
            app.router.add_route(method, "/api/v10" + path, self.checked(method, path, handler))
        app.router.add_route("*", "/{rest:.*}", self.missing)
        self.runner = web.AppRunner(app, shutdown_timeout=0.2)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        port = self.runner.addresses[0][1]
        self.rest_url, self.gateway_url = f"http://127.0.0.1:{port}/api/v10", f"ws://127.0.0.1:{port}/gateway"

    def checked(self, method, path, handler):
        async def handle(request):
            body, files = None, {}
            if request.content_type == "multipart/form-data":
                form = await request.post()
                body = json.loads(form["payload_json"])
                files = {name: part.file.read().decode() for name, part in form.items() if name != "payload_json"}
            elif request.can_read_body:
                body = await request.json()
            self.faults += limits.against_the_specification(method, path, request.query, request.content_type, body)
            if "_token}" not in path and request.headers.get("Authorization") != f"Bot {TOKEN}":
                return refusal(401, 0, "401: Unauthorized")
            self.requests.append(request.path)
            channel = request.match_info.get("channel_id")
            if channel in self.deleted:
                return refusal(404, 10003, "Unknown Channel")
            if method == "post" and channel in self.slow:
                await self.slow[channel].wait()
            if method == "post" and channel in self.refusals:
                return self.refusals[channel]()
            waiting = self.mishaps.get((method, path.rpartition("/")[2]))
            mishap = waiting.pop(0) if waiting else None
            if isinstance(mishap, int):
                return not_now(mishap, 0.01)
            response = web.Response()
            if mishap != "dropped":
                response = handler(request, body | {"file": "".join(files.values())} if files else body)
            if mishap:
                request.transport.close()
            return response

        return handle

    async def missing(self, request):
        self.faults.append(f"Unknown request: {request.method} {request.path}")
        return refusal(404, 0, "404: Not Found")

    def application(self, *_):
        flags = {"bot_public": False, "bot_require_code_grant": False, "flags": 0}
        names = {"id": APP, "name": "Vitae", "description": "", "icon": None}
        return answer(names | flags | {"owner": user(OWNER), "verify_key": "00"})

    def sync(self, request, body):
        if not self.invited or request.match_info["guild_id"] != GUILD:
            return refusal(403, 50001, "Missing Access")
        self.faults += limits.in_commands(body)
        self.commands = [command | {"id": str(next(self.ids))} for command in body]
        return answer(self.commands)

    def guild(self, *_):
        if not self.has_the_bot:
            return refusal(404, 10004, "Unknown Guild")
        everyone = {"id": GUILD, "name": "@everyone", "permissions": str(VIEW | SEND | ATTACH | HISTORY), "position": 0}
        roles = [everyone, {"id": STORYTELLERS_ROLE, "name": "Storytellers", "permissions": "0", "position": 1}]
        roles += [
            {"id": MEMBERS_ROLE, "name": "Members", "permissions": "0", "position": 2},
            {"id": ADMINISTRATORS_ROLE, "name": "Admins", "permissions": str(ADMINISTRATOR), "position": 3},
            {"id": BOTS_ROLE, "name": "Vitae", "permissions": "0", "position": 4, "tags": {"bot_id": APP}},
        ]
        return answer({"id": GUILD, "name": "Chicago", "owner_id": OWNER, "roles": roles})

    def role_counts(self, *_):
        if not self.counts_roles:
            return refusal(403, 50013, "Missing Permissions")
        return answer(Counter(role for roles in self.roles_of.values() for role in roles))

    def get_channel(self, request, _):
        id = request.match_info["channel_id"]
        return refusal(403, 50001, "Missing Access") if id in self.unseen else answer(self.channel(id))

    def make_thread(self, id, parent, *, kind=THREAD, locked=False):
        archive = {"archived": locked, "locked": locked, "auto_archive_duration": 60, "archive_timestamp": NOW}
        counts = {"message_count": 0, "member_count": 1}
        self.kinds[id] = {"type": kind, "parent_id": parent, "owner_id": OWNER, "thread_metadata": archive} | counts

    def make_voice(self, id):
        self.kinds[id] = {"type": VOICE, "bitrate": 64000, "user_limit": 0}

    def member(self, id):
        roles = self.roles_of.get(id, [])
        return {"user": user(id), "roles": roles, "joined_at": NOW, "deaf": False, "mute": False, "flags": 0}

    def channel(self, id):
        place = {"id": id, "type": TEXT, "name": f"channel{id}", "position": 0, "guild_id": GUILD}
        return place | {"permission_overwrites": self.overwrites.get(id, [])} | self.kinds.get(id, {})

    def message(self, channel, body):
        self.faults += limits.in_message(body)
        if body.get("allowed_mentions") != {"parse": []}:
            self.faults.append(f"This could ping: {body}")
        empty = {name: [] for name in ("mentions", "mention_roles", "attachments", "embeds")}
        unset = {"edited_timestamp": None, "tts": False, "mention_everyone": False, "pinned": False, "type": 0}
        return (
            body | empty | unset | {"id": str(next(self.ids)), "channel_id": channel, "author": BOT, "timestamp": NOW}
        )

    def post(self, request, body):
        channel = request.match_info["channel_id"]
        if channel in self.forbidden | self.unseen or not self.has_the_bot:
            return refusal(403, 50013, "Missing Permissions")
        if self.channel(channel).get("thread_metadata", {}).get("locked"):
            return refusal(400, 50083, "Thread is archived")
        # Discord forgets a nonce after some minutes.
        earlier = [message for message in self.messages[channel] if message["nonce"] == body["nonce"]]
        if earlier and body["enforce_nonce"] and self.remembers_nonces:
            return answer(earlier[0])
        self.messages[channel].append(self.message(channel, body))
        if channel in self.answers_lost:
            self.answers_lost.remove(channel)
            return refusal(503, 0, "Service Unavailable")
        return answer(self.messages[channel][-1])

    def edit(self, request, body):
        messages = self.messages[request.match_info["channel_id"]]
        message = next(message for message in messages if message["id"] == request.match_info["message_id"])
        message["components"] = body["components"]
        return answer(message)

    def history(self, request, _):
        after, limit = int(request.query["after"]), int(request.query["limit"])
        return answer(
            [m for m in self.messages[request.match_info["channel_id"]] if int(m["id"]) > after][:limit][::-1]
        )

    def callback(self, request, body):
        exchange = self.exchanges[request.match_info["interaction_token"]]
        if exchange.callback:
            return refusal(400, 40060, "Interaction has already been acknowledged.")
        if time.monotonic() - exchange.sent_at > 3:
            return refusal(404, 10062, "Unknown interaction")
        exchange.callback = body
        if body["type"] == 4:
            self._set_reply(exchange, body["data"])
        if body["type"] == 8:
            self.faults += limits.in_choices(body["data"]["choices"])
        return answer({"interaction": {"id": exchange.event["id"], "type": 2}, "resource": {"type": body["type"]}})

    def reply(self, request, body):
        exchange = self.exchanges[request.match_info["webhook_token"]]
        self._set_reply(exchange, body)
        return answer(exchange.reply)

    def _set_reply(self, exchange, body):
        # Whether it is private was settled by the acknowledgement, which may stand for the pressed message.
        settled_by = exchange.event["message"] if exchange.callback["type"] == 6 else exchange.callback.get("data", {})
        channel = exchange.event["channel_id"]
        exchange.reply = self.message(channel, body) | {"flags": settled_by.get("flags", 0)}
        if not exchange.reply["flags"] & EPHEMERAL:
            self.faults.append(f"This answer is not private: {body}")

    async def gateway(self, request):
        if self.gateway_is_down:
            return web.Response(status=503)
        socket = self.socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        async for frame in socket:
            packet = json.loads(frame.data)
            self.ops.append(packet["op"])
            if packet["op"] == 1:
                await socket.send_json({"op": 11, "d": None})
            elif packet["op"] == 2:
                self.events, self.intents = [], packet["d"]["intents"]
                session = {"session_id": "s", "resume_gateway_url": self.gateway_url}
                ready = {"v": 10, "user": BOT, "guilds": [], "application": {"id": APP, "flags": 0}}
                # First, since a bot in another process can act on READY before this one goes on.
                self.connected.set()
                await self.dispatch("READY", ready | session)
            elif packet["op"] == 6:
                for event in self.events[packet["d"]["seq"] :]:
                    await socket.send_json(event)
                await self.dispatch("RESUMED", {})
        return socket

    async def dispatch(self, name, data, *, lost=False):
        """An event that is `lost` arrives only when the bot resumes."""
        self.events.append({"op": 0, "t": name, "s": len(self.events) + 1, "d": data})
        if not lost:
            await self.socket.send_json(self.events[-1])

    def interaction(self, type, data, user_id, *, channel=TABLE, guild=GUILD, manager=False, message=None):
        id = str(next(self.ids))
        granted = VIEW if channel in self.forbidden else self.granted
        event = {
            "id": id,
            "application_id": APP,
            "type": type,
            "data": data,
            "token": f"t{id}",
            "version": 1,
            "guild_id": guild,
            "channel_id": channel,
            "channel": self.channel(channel),
            "member": self.member(user_id) | {"permissions": str(MANAGE_SERVER * manager)},
            "app_permissions": str(granted),
            "attachment_size_limit": 10 << 20,
        }
        self.exchanges[event["token"]] = Exchange(event | ({"message": message} if message else {}))
        return self.exchanges[event["token"]]

    def slash(self, name, options, focused=None):
        """An interaction's data. Like Discord's own client, it sends only what was declared."""
        command = next(command for command in self.commands if command["name"] == name)
        declared = {option["name"]: option for option in command["options"]}
        if focused:
            assert declared[focused]["autocomplete"]
        else:
            assert all(key in options for key, option in declared.items() if option["required"])
            for key, value in options.items():
                assert type(value) is {4: int, 5: bool}.get(declared[key]["type"], str), key
        given = [
            {"name": key, "type": declared[key]["type"], "value": value} | ({"focused": True} if key == focused else {})
            for key, value in options.items()
        ]
        return {"id": command["id"], "name": name, "type": 1, "guild_id": GUILD, "options": given}

-- A Wireshark dissector for isle-lan's wire format, version 1 (wire-format.md).
-- troubleshooting.md says how to load it. It uses no bit operators, which differ
-- between the versions of Lua that Wireshark is built with.

local isle = Proto("isle", "isle-lan")

local VERSION, MAGIC, MAGIC_TOKEN = 1, "ISL", 0x4C5349
local MAX_DATAGRAM, REQUEST_SIZE, SIGNAL_HEADER = 1200, 128, 11
local STATE_SIZE, MAX_EXTRA, MAX_SEGMENT = 43, 200, 1140
local MAIN_LANE, MAX_WRAPPINGS, MAX_GAME_TEXT = 0, 3, 64 -- two on a far detour, and one by a carrier
local TIME_SIZE, MAX_LATEST, LONG_VALUE, ENDED_KEY = 6, 1024, 254, 255
local MIN_TIMEOUT, MAX_TIMEOUT, MAX_VALUES, MAX_KEY, MAX_VALUE, MAX_VALUES_TEXT = 2000, 60000, 8, 16, 64, 256
local MAX_PASSES, MAX_REMOVED, SHARE_SIZE, TAG_SIZE = 64, 32, 32, 16
local PRIVATE_FINGERPRINT = "\110\88\191\23\232\55\36\239" -- ef2437e817bf586e
local BROKEN = 5 -- what an unknown reason means

local signal_names = { [0] = "REFUSE", "HELLO", "PROBE", "INFO", "CHALLENGE", "RESPONSE", "AIR", "FACTS", "SEALED HELLO", "SEALED SIGNAL" }
local frame_names = {
	"ACK", "STATE", "SHORT STATE", "PART", "MESSAGE", "CONTROL", "PING", "CLOSE", "FORWARD", "FORWARDED", "STEADY STATE", "NUDGE", "LANE",
	"CARRY", "BUNDLE", "POST", "POSTED", "REFRESH", "LATEST", "DUE", "RECEIPT", "CARRIED LATEST", "ASK TIME", "TIME",
}
local MAX_WINDOW = 256 -- a gap further back than this is not filled any more
local segment_types = { [0] = "PART", "MESSAGE", "CONTROL" }
local control_names = {
	"STATUS", "ROSTER", "YIELD", "FULL", "ARRIVE", "JOIN", "STATE", "MAIL", "LEAVE", "CREDIT", "LATEST", "FACTS", "CLOCK", "IDENTITY",
}
local causes = { "other version", "other fingerprint", "other password", "too many guesses" }
local bars = { "locked", "removed" }
local reasons = { "left", "timeout", "overflow", "room full", "broken", "replaced", "removed" }
local actors = { [0] = "no JOIN yet", "pepper", "mama", "papa", "nick", "laura" }
local vehicles = {
	[-1] = "on foot", [0] = "helicopter", "jetski", "dune buggy", "bike", "skateboard", "motorcycle", "tow truck", "ambulance",
}

local f = {}
local function field(kind, name, label, ...) f[name] = ProtoField[kind]("isle." .. name, label, ...) end

field("uint8", "version", "Version")
field("uint8", "signal", "Signal", base.DEC, signal_names)
field("uint64", "key", "Key", base.HEX)
field("uint64", "echo", "Echoed key", base.HEX)
field("uint8", "cause", "Cause", base.DEC, causes)
field("uint32", "from", "From")
field("uint32", "to", "To")
field("uint64", "fingerprint", "Fingerprint", base.HEX)
field("bool", "guest", "Guest", 8, nil, 0x01)
field("bool", "nudges", "Nudges", 8, nil, 0x02)
field("bool", "grants", "Grants credit", 8, nil, 0x04)
field("bool", "far", "Far detours", 8, nil, 0x08)
field("bool", "bundles", "Bundles", 8, nil, 0x10)
field("bool", "wired", "Wired", 8, nil, 0x20)
field("bool", "polled_nudges", "Nudges once a frame", 8, nil, 0x40)
field("bool", "full", "The air is full", 8, nil, 0x01)
field("bool", "air_wired", "Wired", 8, nil, 0x02)
field("uint32", "carrier", "Carrier")
field("uint16", "pace", "Pace (ms)")
field("uint8", "lanes", "Lanes")
field("uint8", "skills", "Skills")
field("bool", "keeps_facts", "Keeps facts", 8, nil, 0x01)
field("bool", "takes_latest", "Takes keyed values", 8, nil, 0x02)
field("bool", "checks_identities", "Checks identities", 8, nil, 0x04)
field("bytes", "text", "Fingerprint's text")
field("uint16", "window", "Window")
field("uint32", "largest_message", "Largest message")
field("bytes", "channels", "Channels")
field("uint8", "channel", "Channel")
field("string", "room", "Room")
field("uint8", "first", "First member")
field("uint32", "host", "Host")
field("uint8", "max", "Max members")
field("uint8", "total", "Members")
field("uint32", "member", "Member")
field("string", "address", "Address")
field("uint32", "nonce", "Nonce", base.HEX)
field("bytes", "share", "Share of the password exchange")
field("bytes", "tag", "Tag")
field("uint64", "count", "Count")
field("bytes", "sealed", "Sealed bytes")

field("uint24", "token", "Token", base.HEX)
field("uint24", "number", "Packet number")
field("uint8", "frame", "Frame", base.DEC, frame_names, 0x3F)
field("bool", "wants_ack", "Asks for an ack", 8, nil, 0x40)
field("bool", "last", "Last frame", 8, nil, 0x80)
field("uint16", "length", "Length")
field("uint16", "largest", "Largest packet number (low 16 bits)")
field("uint64", "missing", "Missing packets", base.HEX)
field("uint16", "segment", "Segment number")
field("uint8", "lane", "Lane", base.DEC, nil, 0x3F)
field("uint8", "segment_type", "Segment", base.DEC, segment_types, 0xC0)
field("bytes", "data", "Data")
field("bytes", "entry", "Reassembled entry")
field("uint32", "entry_segments", "Segments")
field("bool", "final", "Final")
field("uint8", "reason", "Reason", base.DEC, reasons)
field("bytes", "datagram", "Carried datagram")

field("uint8", "control", "Control", base.DEC, control_names)
field("uint32", "choice", "Choice of host")
field("uint32", "term", "Term")
field("uint32", "served", "Served (ms)")
field("uint32", "present", "Present (ms)")
field("uint32", "limit", "Credit limit")

field("uint32", "edition", "Edition")
field("uint32", "author", "Author")
field("uint16", "timeout", "Time-out (ms)")
field("uint8", "values", "Values")
field("string", "room_key", "Key")
field("string", "room_value", "Value")
field("bool", "locked", "Locked", 8, nil, 0x01)
field("uint8", "passes", "Passes")
field("uint8", "removals", "Removed members")
field("uint32", "pass", "Pass")
field("bytes", "player", "Start of its identity")
field("uint32", "removed", "Removed")
field("uint8", "bar", "Bar", base.DEC, bars)
field("uint64", "asked", "Asked at (us)")
field("uint64", "room_time", "Room's time (us)")
field("bytes", "identity", "Identity")
field("uint32", "age", "Age (ms)")
field("bytes", "signature", "Signature")

field("uint64", "stamp", "Stamp (us)")
field("uint16", "latest_key", "Key")
field("uint16", "latest_size", "Size")
field("bytes", "latest", "Value")
field("bool", "ended", "The key has ended")
field("uint8", "due", "Next values in (ms)")
field("bool", "overdue", "Overdue", 8, nil, 0x01)

field("uint32", "sequence", "Sequence")
field("uint32", "clock", "Clock (ms)")
field("uint8", "short_sequence", "Sequence (low byte)")
field("uint16", "short_clock", "Clock (low 16 bits)")
field("uint16", "low_sequence", "Sequence (low 16 bits)")
field("uint24", "low_clock", "Clock (low 24 bits)")
field("uint8", "size", "Size of the state")
field("uint64", "steady", "Steady words", base.HEX)
field("bytes", "words", "Words")
field("uint8", "next", "Next state in (ms)")
field("bytes", "state", "State")
field("uint8", "actor", "Actor", base.DEC, actors)
field("string", "name", "Name")
field("int8", "world", "World")
field("int8", "vehicle", "Vehicle", base.DEC, vehicles)
for _, vector in ipairs({ "position", "direction", "up" }) do
	for _, axis in ipairs({ "x", "y", "z" }) do
		field("float", vector .. "." .. axis, vector:gsub("^.", string.upper) .. " " .. axis)
	end
end
field("float", "speed", "Speed")
field("bytes", "extra", "Extra bytes")
field("bytes", "ignored", "Ignored bytes")
isle.fields = f

local malformed = ProtoExpert.new("isle.malformed", "A receiver refuses this", expert.group.MALFORMED, expert.severity.ERROR)
isle.experts = { malformed }

-- Nothing in a packet says that it is sealed. Only its link's handshake does.
isle.prefs.sealed = Pref.bool("All packets are sealed", false, "For a capture of a private room that began after its handshakes")

-- What earlier datagrams of the capture have shown.
local known_tokens  -- from HELLOs
local sealed_tokens -- likewise, those of private rooms
local streams       -- by token
local sightings     -- by capture frame, token and segment number: the segment, and the entries that it completed

function isle.init() known_tokens, sealed_tokens, streams, sightings = {}, {}, {}, {} end

-- A reader walks a stretch of a datagram and adds its fields to a tree. A failed
-- `need` throws a table, which `guard` turns into a mark.

local Reader = {}
Reader.__index = Reader

local function need(ok, why)
	if not ok then error({ why = why }) end
end

function Reader:left() return self.stop - self.at end

function Reader:peek(size)
	need(size <= self:left(), "too short")
	return self.tvb(self.at, size)
end

function Reader:take(size)
	local range = self:peek(size)
	self.at = self.at + size
	return range
end

-- split hands the next bytes to a reader of their own.
function Reader:split(size, tree)
	local start = self.at
	self:take(size)
	return setmetatable({
		tvb = self.tvb, at = start, stop = self.at, tree = tree,
		pinfo = self.pinfo, words = self.words, token = self.token, wrappings = self.wrappings,
	}, Reader)
end

function Reader:say(format, ...) table.insert(self.words, format:format(...)) end

function Reader:guard(dissect)
	local ok, problem = pcall(dissect, self)
	if ok then return end
	if type(problem) ~= "table" then error(problem, 0) end
	self.tree:add_proto_expert_info(malformed, "Malformed: " .. problem.why)
	self:say("[malformed: %s]", problem.why)
end

-- number returns no value for more than 32 bits.
function Reader:number(name, size)
	local range = self:take(size)
	local item = self.tree:add_le(f[name], range)
	return size <= 4 and range:le_uint() or nil, item
end

function Reader:rest(name)
	if self:left() > 0 then self.tree:add(f[name], self:take(self:left())) end
end

function Reader:id(name)
	local id, item = self:number(name, 4)
	need(id ~= 0 and id < 0xFFFFFFFE, "invalid member id")
	return id, item
end

-- member reads an id, and nests under it what `details` reads.
function Reader:member(details)
	local outer = self.tree
	local id, item = self:id("member")
	self.tree = item
	details()
	self.tree = outer
	return id
end

function Reader:float(name)
	local range = self:take(4)
	self.tree:add_le(f[name], range)
	local value = range:le_float()
	need(value == value and math.abs(value) ~= math.huge, "a number is not finite")
end

local printable_characters = {
	"^[\32-\126]", "^\194[\160-\191]", "^[\195-\223][\128-\191]",
	"^\224[\160-\191][\128-\191]", "^[\225-\236\238\239][\128-\191][\128-\191]", "^\237[\128-\159][\128-\191]",
	"^\240[\144-\191][\128-\191][\128-\191]", "^[\241-\243][\128-\191][\128-\191][\128-\191]", "^\244[\128-\143][\128-\191][\128-\191]",
}

local function printable(text)
	local at = 1
	while at <= #text do
		local last
		for _, pattern in ipairs(printable_characters) do
			last = last or select(2, text:find(pattern, at))
		end
		if not last then return false end
		at = last + 1
	end
	return not (text:find("\226\128[\168-\174]") or text:find("\226\129[\166-\169]"))
end

function Reader:raw(size) return size == 0 and "" or self:take(size):bytes():raw() end

function Reader:show_text(name, start, text)
	need(printable(text), "the " .. name .. " is not printable UTF-8")
	self.tree:add(f[name], self.tvb(start, self.at - start), text)
	return text
end

function Reader:text(name)
	local start = self.at
	return self:show_text(name, start, self:raw(self:take(1):uint()))
end

function Reader:room()
	local room = self:text("room")
	need(#room >= 1 and #room <= 48 and not room:find("[A-Z]") and not room:find("^ ") and not room:find(" $"), "invalid room name")
	return room
end

function Reader:address()
	local start, text = self.at, "none"
	local family = self:take(1):uint()
	need(family == 0 or family == 4 or family == 6, "unknown address family")
	if family ~= 0 then
		local ip = family == 4 and tostring(self:take(4):ipv4()) or "[" .. tostring(self:take(16):ipv6()) .. "]"
		text = ("%s:%d"):format(ip, self:take(2):le_uint())
	end
	self.tree:add(f.address, self.tvb(start, self.at - start), text)
end

function Reader:actor(least)
	local actor = self:number("actor", 1)
	need(actor >= least and actor <= #actors, "unknown actor")
	return actor
end

function Reader:reason()
	local range = self:take(1)
	local reason = reasons[range:uint()] and range:uint() or BROKEN
	self.tree:add(f.reason, range, reason)
	self:say("(%s)", reasons[reason])
end

-- States

local function state_body(r)
	need(r:left() >= STATE_SIZE and r:left() <= STATE_SIZE + MAX_EXTRA, "a state has 43 to 243 bytes")
	r = r:split(r:left(), r.tree:add(f.state, r:peek(r:left())))
	r:actor(1)
	r:number("world", 1)
	local vehicle = r:peek(1):int()
	r:number("vehicle", 1)
	need(vehicles[vehicle], "unknown vehicle")
	for _, vector in ipairs({ "position", "direction", "up" }) do
		for _, axis in ipairs({ "x", "y", "z" }) do r:float(vector .. "." .. axis) end
	end
	r:float("speed")
	r:rest("extra")
end

local function state(r)
	r:say("%d", (r:number("sequence", 4)))
	r:number("clock", 4)
	state_body(r)
end

-- carried reads a state on its way through a carrier. Only a whole one can be shown by its fields.
local function carried(r, is_whole)
	r:number("low_sequence", 2)
	r:number("low_clock", 3)
	local size = r:number("size", 1)
	need(size >= STATE_SIZE and size <= STATE_SIZE + MAX_EXTRA, "a state has 43 to 243 bytes")
	local words, present = math.floor(size / 4) + 1, 0
	local mask = r:peek(math.ceil(words / 8))
	r:number("steady", mask:len())
	for word = 0, words - 1 do
		local steady = mask(math.floor(word / 8), 1):bitfield(7 - word % 8, 1) == 1
		if is_whole or not steady then present = present + math.min(4 * word + 3, size) - math.max(4 * word - 1, 0) end
	end
	if present == 0 then return end
	local data = r:split(present, r.tree:add(f.words, r:peek(present)))
	if present == size then state_body(data) end
end

-- Keyed values and a room's facts

local function keyed_value(r)
	local _, tree = r:number("latest_key", 2)
	local range = r:take(1)
	if range:uint() == ENDED_KEY then return tree:add(f.ended, range, true) end
	if range:uint() == LONG_VALUE then range = r:take(2) end
	tree:add_le(f.latest_size, range)
	need(range:le_uint() <= MAX_LATEST, "a value has at most 1,024 bytes")
	r:split(range:le_uint(), tree):rest("latest")
end

local function batch(r)
	r:number("stamp", TIME_SIZE)
	local count = 0
	while r:left() > 0 do
		keyed_value(r)
		count = count + 1
	end
	r:say("of %d", count)
end

local function door(r)
	if r:number("locked", 1) % 2 == 1 then r:say("locked") end
	local passes = r:number("passes", 1)
	local removals = r:number("removals", 1)
	need(passes <= MAX_PASSES and removals <= MAX_REMOVED, "a door has at most 64 passes and 32 removed members")
	for _ = 1, passes do
		local _, tree = r:id("pass")
		tree:add(f.player, r:take(16))
	end
	for _ = 1, removals do r:id("removed") end
end

local function facts(r)
	r:say("edition %d", (r:number("edition", 4)))
	r:number("author", 4)
	local timeout = r:number("timeout", 2)
	need(timeout == 0 or timeout >= MIN_TIMEOUT and timeout <= MAX_TIMEOUT, "a time-out is 2 to 60 s")
	local count, seen, size = r:number("values", 1), {}, 0
	need(count <= MAX_VALUES, "a room has at most 8 values")
	for _ = 1, count do
		local key = r:text("room_key")
		need(#key <= MAX_KEY and key:find("^[a-z0-9_-]+$") and not seen[key], "invalid or repeated key")
		local value = r:text("room_value")
		need(#value >= 1 and #value <= MAX_VALUE, "a room's value has 1 to 64 bytes")
		seen[key], size = true, size + #key + #value
	end
	need(size <= MAX_VALUES_TEXT, "a room's keys and values have at most 256 bytes")
	if r:left() > 0 then door(r) end
end

-- Controls

local controls = { STATE = state, LEAVE = Reader.reason, LATEST = batch, FACTS = facts }

function controls.CLOCK(r) r:number("room_time", TIME_SIZE) end

function controls.IDENTITY(r)
	r.tree:add(f.identity, r:take(32))
	r:number("age", 4)
	r.tree:add(f.signature, r:take(64))
end

function controls.STATUS(r)
	r:number("choice", 4)
	r:address()
end

function controls.ROSTER(r)
	r:number("term", 4)
	r:number("served", 4)
	r:number("present", 4)
	local max = r:number("max", 1)
	local count = r:number("total", 1)
	need(max >= 2 and max <= 64 and count >= 1 and count <= max, "impossible number of seats")
	local seated = {}
	for _ = 1, count do
		local id = r:member(function()
			r:number("guest", 1)
			r:address()
		end)
		need(not seated[id], "a member has two seats")
		seated[id] = true
	end
	r:say("%d/%d", count, max)
end

function controls.YIELD(r) r:number("term", 4) end

function controls.FULL(r)
	r:number("max", 1)
	if r:left() > 0 then r:say("(%s)", bars[r:number("bar", 1)] or "room full") end
end

function controls.CREDIT(r) r:say("%d", (r:number("limit", 4))) end

function controls.JOIN(r)
	local actor = r:actor(1)
	local start = r.at
	local padded = r:raw(20)
	local length = (padded:find("\0", 1, true) or 21) - 1
	need(length <= 19, "the name is too long")
	r:say('"%s" as %s', r:show_text("name", start, padded:sub(1, length)), actors[actor])
end

function controls.MAIL(r)
	r:number("term", 4)
	r:say("on %d", (r:number("channel", 1)))
	r:rest("data")
end

local function control(r)
	local name = control_names[r:number("control", 1)]
	r:say("%s", name or "(unknown)")
	if controls[name] then controls[name](r) end
	r:rest("ignored")
end

-- Packets

local datagram

-- A stream is the segments of one direction of a link, by an index that does not wrap.
-- Those that end an entry are "open" until all that belongs to them has been seen.
local function stream_of(token)
	streams[token] = streams[token] or { segments = {}, open = {} }
	return streams[token]
end

local function index_of(stream, number)
	local near = stream.highest or stream.first or number
	local index = near + (number - near + 32768) % 65536 - 32768
	stream.highest = math.max(near, index)
	return index
end

-- walk_back collects the PARTs before a last segment, and returns whether it has reached the entry's
-- start. After a gap it goes on from there, when a later datagram has filled that.
local function walk_back(stream, last)
	while last.reached ~= stream.first do
		local earlier = stream.segments[last.reached - 1]
		if not earlier then return false end
		if earlier.lane == last.lane then
			if earlier.kind ~= "PART" then break end
			table.insert(last.parts, earlier.bytes)
		end
		last.reached = last.reached - 1
	end
	return true
end

-- keep_segment notes a new segment, and returns the split entries that it completes.
local function keep_segment(stream, index, kept)
	stream.segments[index] = kept
	if kept.kind ~= "PART" then
		kept.index, kept.reached, kept.parts = index, index, {}
		table.insert(stream.open, kept)
	end
	local completed, still_open = {}, {}
	for _, last in ipairs(stream.open) do
		if not walk_back(stream, last) then
			if stream.highest - last.index <= MAX_WINDOW then table.insert(still_open, last) end
		elseif #last.parts > 0 then
			table.insert(completed, last)
		end
	end
	stream.open = still_open
	return completed
end

local function entry_body(entry, kind)
	if kind == "MESSAGE" then
		entry:say("on %d", (entry:number("channel", 1)))
	else
		entry:guard(control)
	end
end

local function show_reassembled(r, last)
	local pieces = {}
	for i = #last.parts, 1, -1 do table.insert(pieces, last.parts[i]) end
	table.insert(pieces, last.bytes)
	local tvb = ByteArray.new(table.concat(pieces), true):tvb("Reassembled entry")
	local entry = r:split(0, r.tree:add(f.entry, tvb()))
	entry.tvb, entry.at, entry.stop = tvb, 0, tvb:len()
	entry.tree:add(f.entry_segments, #pieces):set_generated()
	r:say("[%s of %d bytes from %d segments]", last.kind, tvb:len(), #pieces)
	entry_body(entry, last.kind)
end

-- segment shows the data that follows a segment's number and lane, and each entry that is whole with it.
local function segment(r, number, lane, kind)
	need(r:left() >= 1 and r:left() <= MAX_SEGMENT, "a segment has 1 to 1,140 bytes")
	local data, key = r:peek(r:left()), ("%d/%d/%d"):format(r.pinfo.number, r.token, number)
	if not r.pinfo.visited then
		local stream = stream_of(r.token)
		local index = index_of(stream, number)
		local is_new = not stream.segments[index]
		local completed = is_new and keep_segment(stream, index, { lane = lane, kind = kind, bytes = data:bytes():raw() })
		sightings[key] = { segment = stream.segments[index], completed = completed or {} }
	end
	local sighting = sightings[key] or { segment = {}, completed = {} }
	local entry = r:split(r:left(), r.tree:add(f.data, data))
	if #(sighting.segment.parts or {}) > 0 then
		r:say("(last segment)")
	elseif kind ~= "PART" then
		entry_body(entry, kind)
	end
	for _, last in ipairs(sighting.completed) do show_reassembled(r, last) end
end

local function detour(r, direction)
	r:say("%s %d", direction, (r:id("member")))
	need(r:left() > 0, "nothing is carried")
	need(r.wrappings < MAX_WRAPPINGS, "wrapped too often")
	local inner = r:split(r:left(), r.tree:add(f.datagram, r:peek(r:left())))
	inner.wrappings = r.wrappings + 1
	r:say("{")
	inner:guard(datagram)
	r:say("}")
end

local frames = { STATE = state, LATEST = batch }

function frames.CLOSE(r)
	r:reason()
	if r:left() > 0 and r:peek(1):uint() == 1 then
		r:number("final", 1)
		r:say("final")
	end
end

function frames.ACK(r)
	r:say("%d", (r:number("largest", 2)))
	need(r:left() <= 8, "an ack has at most 8 bytes of missing bits")
	if r:left() > 0 then
		r:number("missing", r:left())
		r:say("with gaps")
	end
end

frames["SHORT STATE"] = function(r)
	r:number("short_sequence", 1)
	r:number("short_clock", 2)
	state_body(r)
end

frames["STEADY STATE"] = function(r)
	r:number("next", 1)
	frames["SHORT STATE"](r)
end

function frames.NUDGE(r) r:number("short_sequence", 1) end

for _, kind in pairs(segment_types) do
	frames[kind] = function(r) segment(r, r:number("segment", 2), MAIN_LANE, kind) end
end

function frames.LANE(r)
	local number = r:number("segment", 2)
	r.tree:add(f.segment_type, r:peek(1))
	local byte = r:number("lane", 1)
	local lane, kind = byte % 64, segment_types[math.floor(byte / 64)]
	need(lane ~= MAIN_LANE and kind, "invalid lane or type")
	r:say("%d %s", lane, kind)
	segment(r, number, lane, kind)
end

function frames.FORWARD(r) detour(r, "to") end

function frames.FORWARDED(r) detour(r, "from") end

frames.POST, frames.POSTED = frames.FORWARD, frames.FORWARDED

function frames.CARRY(r)
	carried(r, true)
	need(r:left() == 0, "longer than its state")
end

function frames.BUNDLE(r)
	local pace, count = r:number("pace", 2), 0
	while r:left() > 0 do
		r:member(function() carried(r, false) end)
		count = count + 1
	end
	r:say("of %d, every %d ms", count, pace)
end

function frames.DUE(r) r:say("in %d ms", (r:number("due", 1))) end

function frames.RECEIPT(r)
	if r:number("overdue", 1) % 2 == 1 then r:say("overdue") end
	frames.ACK(r)
end

frames["CARRIED LATEST"] = function(r)
	r:say("from %d", (r:number("member", 4)))
	batch(r)
end

function frames.TIME(r)
	r:number("asked", TIME_SIZE)
	r:number("room_time", TIME_SIZE)
end

frames["ASK TIME"] = frames.TIME

local function frame(r)
	need(r:left() > 0, "no last frame")
	local start, head = r.at, r:take(1)
	local name, last = frame_names[head:uint() % 64], head:uint() >= 128
	local tree = r.tree:add(head, name or "Unknown frame")
	for _, part in ipairs({ f.frame, f.wants_ack, f.last }) do tree:add(part, head) end
	local size = last and r:left() or r:split(2, tree):number("length", 2)
	local body = r:split(size, tree)
	tree:set_len(r.at - start)
	r:say("%s", name or "(unknown frame)")
	if frames[name] then body:guard(frames[name]) end
	body:rest("ignored")
	return last
end

-- A packet's token is sent XOR its length. Lua 5.2 has no operator for that.
local function unmix(token, length)
	local place = 1
	while length > 0 do
		if length % 2 == 1 then token = token + (math.floor(token / place) % 2 == 1 and -place or place) end
		length, place = math.floor(length / 2), place * 2
	end
	return token
end

local function packet(r)
	local length = r:left()
	local bytes = r:take(3)
	r.token = unmix(bytes:le_uint(), length)
	r.tree:add(f.token, bytes, r.token)
	r:number("number", 3)
	if isle.prefs.sealed or (sealed_tokens[r.token] or math.huge) <= r.pinfo.number then
		need(r:left() > TAG_SIZE, "too short for its seal")
		r:say("[sealed, %d bytes]", r:left() - TAG_SIZE)
		return r:rest("sealed")
	end
	while not frame(r) do r:say("|") end
end

-- Signals

local signals = { FACTS = facts }

function signals.REFUSE(r)
	local cause = causes[r:number("cause", 1)]
	r:say("(%s)", cause or "unknown cause")
	local length = r:left() >= 9 and r:peek(9):range(8, 1):uint() or math.huge
	if cause == "other fingerprint" and length <= math.min(MAX_GAME_TEXT, r:left() - 9) then
		r:number("fingerprint", 8)
		r:take(1)
		r:split(length, r.tree):rest("text")
	end
end

local function channels(r)
	local tree = r.tree:add(f.channels, r:peek(32))
	for index = 0, 31 do
		local byte = r:take(1)
		for bit = 0, 7 do
			if byte:bitfield(7 - bit, 1) == 1 then tree:add(f.channel, byte, index * 8 + bit) end
		end
	end
end

local function note_sealed(r) sealed_tokens[r.token] = sealed_tokens[r.token] or r.pinfo.number end

function signals.HELLO(r)
	need(SIGNAL_HEADER + r:left() >= REQUEST_SIZE, "under 128 bytes")
	need(r.token ~= 0 and math.floor(r.token / 2048) ~= math.floor(MAGIC_TOKEN / 2048), "invalid token")
	r:number("echo", 6)
	local from = r:id("from")
	local to = r:id("to")
	need(from ~= to, "sent to its sender")
	if r:peek(8):bytes():raw() == PRIVATE_FINGERPRINT then note_sealed(r) end
	r:number("fingerprint", 8)
	for _, flag in ipairs({ f.nudges, f.grants, f.far, f.bundles, f.wired, f.polled_nudges }) do r.tree:add(flag, r:peek(1)) end
	r:number("guest", 1)
	need(r:number("window", 2) > 0, "window 0")
	r:number("largest_message", 4)
	channels(r)
	r:say('from %d to %d in "%s"', from, to, r:room())
	r:number("lanes", 1)
	local skills = r:peek(1)
	local _, tree = r:number("skills", 1)
	for _, skill in ipairs({ f.keeps_facts, f.takes_latest, f.checks_identities }) do tree:add(skill, skills) end
	known_tokens[r.token] = known_tokens[r.token] or r.pinfo.number
	stream_of(r.token).first = r.first_segment
end

signals["SEALED HELLO"] = function(r)
	need(SIGNAL_HEADER + r:left() >= REQUEST_SIZE + SHARE_SIZE + TAG_SIZE, "under 176 bytes")
	signals.HELLO(r:split(REQUEST_SIZE - SIGNAL_HEADER, r.tree))
	r.tree:add(f.share, r:take(SHARE_SIZE))
	r.tree:add(f.tag, r:take(TAG_SIZE))
	note_sealed(r)
end

signals["SEALED SIGNAL"] = function(r)
	r:number("count", 6)
	need(r:left() >= 5 + TAG_SIZE, "too short for its seal")
	r:rest("sealed")
end

function signals.PROBE(r)
	need(SIGNAL_HEADER + r:left() >= REQUEST_SIZE, "under 128 bytes")
	r:number("first", 1)
end

function signals.INFO(r)
	r:id("from")
	r:number("fingerprint", 8)
	r:number("host", 4)
	local max = r:number("max", 1)
	local total = r:number("total", 1)
	need(max <= 64, "impossible number of seats")
	r:number("first", 1)
	r:say('"%s" %d/%d', r:room(), total, max)
	while r:left() > 0 do
		r:member(function()
			local actor = r:actor(0)
			need(#r:text("name") <= (actor == 0 and 0 or 19), "the name is too long")
			r:address()
		end)
	end
end

function signals.AIR(r)
	r.tree:add(f.air_wired, r:peek(1))
	r:number("full", 1)
	r:say("carrier %d", (r:number("carrier", 4)))
	r:number("pace", 2)
end

function signals.CHALLENGE(r) need(r:number("nonce", 4) ~= 0, "nonce 0") end

function signals.RESPONSE(r) r:number("nonce", 4) end

local function signal(r)
	r:take(#MAGIC)
	local version = r:number("version", 1)
	local name = signal_names[r:number("signal", 1)]
	local key = r:split(6, r.tree:add_le(f.key, r:peek(6)))
	r.token = key:number("token", 3)
	r.first_segment = key:number("number", 3) % 65536
	need(r:left() > 0, "no body")
	if version ~= VERSION then
		r:say("Version %d:", version)
		name = name == "REFUSE" and name or nil -- only that keeps its layout
	end
	r:say("%s", name or "unknown signal")
	if name then signals[name](r) end
	r:rest("ignored")
end

function datagram(r)
	need(r:left() <= MAX_DATAGRAM, "over 1,200 bytes")
	if r:peek(#MAGIC):le_uint() == MAGIC_TOKEN then signal(r) else packet(r) end
end

function isle.dissector(tvb, pinfo, root)
	if pinfo.in_error_pkt then return 0 end -- the stub that an ICMP error quotes
	local r = setmetatable({ tvb = tvb, at = 0, stop = tvb:len(), tree = root:add(isle, tvb()), pinfo = pinfo, words = {}, wrappings = 0 }, Reader)
	if tvb:len() < tvb:reported_len() then
		r:say("[cut off by the capture]")
	else
		r:guard(datagram)
	end
	pinfo.cols.protocol = "ISLE"
	pinfo.cols.info = table.concat(r.words, " ")
	return tvb:len()
end

-- On other ports a signal gives its conversation away, and a HELLO's token the
-- packets of a member whose address has changed.
local function heuristic(tvb, pinfo, root)
	if tvb:len() <= 6 then return false end
	local token = tvb(0, 3):le_uint()
	if token == MAGIC_TOKEN and tvb:len() > SIGNAL_HEADER and signal_names[tvb(4, 1):uint()] then
		pinfo.conversation = isle
	elseif (known_tokens[unmix(token, tvb:len())] or math.huge) > pinfo.number then
		return false
	end
	return isle.dissector(tvb, pinfo, root) > 0
end

DissectorTable.get("udp.port"):add("19970-19979", isle)
isle:register_heuristic("udp", heuristic)

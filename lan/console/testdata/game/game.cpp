// Three games on 127.0.0.1 use the C++ transport, in a room for two.
#include "check.h"
#include "isle_lan_transport.h"

#include <array>
#include <thread>
#include <vector>

namespace
{
enum : uint8_t { Leave = 2, HostAssign = 4, Request = 5, Snapshot = 6, Emote = 9, AssignId = 0xff };

std::string lastProblem;

std::vector<uint8_t> Message(uint8_t type, uint8_t targetBytes, size_t size)
{
	std::vector<uint8_t> message(size);
	message[0] = type;
	std::fill_n(message.begin() + 10, 4, targetBytes);
	return message;
}

struct Game {
	IsleLan::Transport lan{"", [](const char* problem) { lastProblem = problem; }, {2, nullptr, 0, "127.0.0.1", 0}};
	Multiplayer::NetworkTransport& transport = lan;
	std::array<int, 256> received{};

	void Send(const std::vector<uint8_t>& message) { transport.Send(message.data(), message.size()); }

	// Like the real game, it answers from inside Receive.
	void Frame()
	{
		transport.Receive([this](const uint8_t* message, size_t) {
			received[message[0]]++;
			if (message[0] == Request) {
				Send(Message(Snapshot, 0, 1153));
			}
		});
	}
};

Game first, second, third;

void PlayUntil(const std::function<bool()>& done)
{
	for (int frame = 0; !done(); frame++) {
		CHECK(frame < 3000);
		for (Game* game : {&first, &second, &third}) {
			game->Frame();
		}
		std::this_thread::sleep_for(std::chrono::milliseconds(10));
	}
}
} // namespace

int main()
{
	const char* room = "den";
	first.transport.Connect(room);
	CHECK(!first.transport.IsConnected() && !first.transport.WasDisconnected());
	PlayUntil([] { return first.transport.IsConnected(); });
	second.transport.Connect(room);
	PlayUntil([] { return second.received[HostAssign] > 0; });
	second.Send(Message(Request, 0xff, 14));
	PlayUntil([] { return second.received[Snapshot] == 1; });

	third.transport.Connect(room);
	PlayUntil([] { return third.transport.WasRejected(); });
	CHECK(third.transport.WasDisconnected() && lastProblem == isle_lan_describe(ISLE_LAN_ROOM_FULL));
	third.transport.Connect("\n");
	CHECK(third.transport.WasRejected() && lastProblem == isle_lan_describe(ISLE_LAN_BAD_ROOM_NAME));

	// More than the buffers hold shows as a leave and a new id, never as a gap.
	for (int i = 0; i < 1000; i++) {
		second.Send(Message(Emote, 0, 14));
	}
	PlayUntil([] { return second.received[AssignId] == 2 && first.received[Leave] == 1; });
	CHECK(second.transport.IsConnected() && !second.transport.WasDisconnected());
	second.Send(Message(Request, 0xff, 14));
	PlayUntil([] { return second.received[Snapshot] == 2; });

	second.transport.Disconnect();
	CHECK(!second.transport.IsConnected() && !second.transport.WasDisconnected());
	PlayUntil([] { return first.received[Leave] == 2; });
}

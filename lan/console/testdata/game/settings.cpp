// Starts as the game does, with each argument a key=value of isle.ini's [multiplayer], and plays until it is turned away.
// With quit=1 it quits at the first STATE, as on Android, where no destructor runs.
#include "check.h"
#include "isle_lan_game.h"

#include <SDL3/SDL_properties.h>
#include <chrono>
#include <cstdlib>
#include <thread>

const uint8_t g_state = 3;

int main(int argc, char** argv)
{
	std::map<std::string, std::string> options;
	for (int i = 1; i < argc; i++) {
		const std::string setting = argv[i];
		options["multiplayer:" + setting.substr(0, setting.find('='))] = setting.substr(setting.find('=') + 1);
	}
	std::string relayUrl = options["multiplayer:relay url"];
	std::string room = options["multiplayer:room"];
	Multiplayer::NetworkTransport* transport = IsleLan::ChooseTransport(options, relayUrl, room);
	CHECK(!relayUrl.empty() && !room.empty());
	const bool quits = options.count("multiplayer:quit") > 0;
	options.clear();
	transport->Connect(room.c_str());

	for (int frame = 0; !transport->WasRejected(); frame++) {
		CHECK(frame < 3000);
		bool hasState = false;
		transport->Receive([&](const uint8_t* p_message, size_t) { hasState = hasState || p_message[0] == g_state; });
		if (quits && hasState) {
			SDL_Quit();
			std::_Exit(0);
		}
		std::fflush(stdout);
		std::this_thread::sleep_for(std::chrono::milliseconds(10));
	}
}

#include "isle_lan_game.h"

#include "isle_lan_system.h"
#include "isle_lan_transport.h"

#ifdef ISLE_USE_LWS
#include "extensions/multiplayer/platforms/native/lwstransport.h"
#endif

#include <SDL3/SDL_log.h>
#include <SDL3/SDL_properties.h>
#include <SDL3/SDL_stdinc.h>

namespace
{

using Options = std::map<std::string, std::string>;

const char* const g_lanUrl = "lan";

std::string Option(const Options& p_options, const std::string& p_key)
{
	const auto found = p_options.find("multiplayer:" + p_key);
	return found == p_options.end() ? "" : found->second;
}

// As in the game's other settings, the first letter decides.
bool IsTrue(const std::string& p_value)
{
	return p_value.find_first_of("yYtT1") == 0;
}

void Log(const char* p_text)
{
	SDL_Log("[Multiplayer] %s", p_text);
}

void SDLCALL Leave(void*, void* p_transport)
{
	static_cast<IsleLan::Transport*>(p_transport)->Disconnect();
}

Multiplayer::NetworkTransport* StartLan(const Options& p_options)
{
	if (const char* problem = isle_lan_start_system()) {
		Log(problem);
	}
	static const std::string password = Option(p_options, "password"); // the transport does not copy it
	// Being made after the system was started, it ends before the system is stopped.
	static IsleLan::Transport lan(Option(p_options, "peer"), Log);
	// The game neither disconnects nor deletes its transport when it quits, so SDL_Quit does, as it drops this property.
	// The destructor would be too late: Android keeps the process, and Winsock stops before a DLL's destructors run.
	SDL_SetPointerPropertyWithCleanup(SDL_GetGlobalProperties(), "isle_lan.transport", &lan, Leave, nullptr);
	lan.SetWired(IsTrue(Option(p_options, "wired")));
	lan.SetPassword(password.c_str());
	return &lan;
}

} // namespace

Multiplayer::NetworkTransport* IsleLan::ChooseTransport(const Options& p_options, std::string& p_relayUrl, std::string& p_room)
{
	const bool namesRelay = !p_relayUrl.empty() && SDL_strcasecmp(p_relayUrl.c_str(), g_lanUrl) != 0;
	if (namesRelay) {
#ifdef ISLE_USE_LWS
		if (!Option(p_options, "password").empty()) {
			Log("The password in isle.ini is for the LAN alone. It does not protect a room on a relay.");
		}
		return new Multiplayer::LwsTransport(p_relayUrl);
#else
		Log("This build cannot reach a relay, so the relay url is ignored.");
#endif
	}
	p_relayUrl = g_lanUrl;
	if (p_room.find_first_not_of(' ') == std::string::npos) {
		p_room = "isle";
	}
	Log("Playing on the LAN");
	return StartLan(p_options);
}

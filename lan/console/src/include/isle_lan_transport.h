// LEGO Island's NetworkTransport on the LAN. See docs/console.md.
#pragma once

#include "extensions/multiplayer/networktransport.h"
#include "isle_lan.h"

#include <cctype>
#include <chrono>
#include <functional>
#include <string>
#include <utility>

namespace IsleLan
{

// The game's own reconnection is never needed, so only a refusal counts as a disconnection.
class Transport : public Multiplayer::NetworkTransport {
public:
	using Logger = void (*)(const char* p_problem);

	// p_peer is one more place to look for the room, as a.b.c.d[:port], or empty.
	// What p_config points to must outlive the transport.
	explicit Transport(std::string p_peer = "", Logger p_logger = nullptr, const isle_lan_config& p_config = {})
		: m_peer(std::move(p_peer)), m_logger(p_logger), m_config(p_config)
	{
	}

	Transport(const Transport&) = delete;
	Transport& operator=(const Transport&) = delete;
	~Transport() override { isle_lan_close(m_lan); }

	// p_roomId is a part of a URL, as it is for the relay: my%20den is the room "my den".
	void Connect(const char* p_roomId) override
	{
		m_room = p_roomId ? Unescape(p_roomId) : "isle";
		m_wanted = true;
		m_rejected = false;
		Join();
	}

	// The game may never call Receive again, so nothing can be left to resend.
	void Disconnect() override
	{
		m_wanted = false;
		if (m_receiving) {
			isle_lan_leave(m_lan);
			return;
		}
		isle_lan_close(m_lan);
		m_lan = nullptr;
	}

	// Says that this machine is on a cable. Call it before Connect.
	void SetWired(bool p_wired) { m_wired = p_wired; }

	// Makes the room private, or with an empty one open. Call it before Connect.
	// It is not copied, so it must outlive the transport.
	void SetPassword(const char* p_password) { m_password = p_password; }

	// Only the host may. Each returns whether it was done, and logs why not.
	bool SetLocked(bool p_locked) { return Done(m_lan ? isle_lan_set_locked(m_lan, p_locked) : ISLE_LAN_NOT_HOST); }
	bool Remove(uint32_t p_peerId) { return Done(m_lan ? isle_lan_remove(m_lan, p_peerId) : ISLE_LAN_NOT_HOST); }

	bool IsConnected() const override { return Status() == ISLE_LAN_SEATED || Status() == ISLE_LAN_ALONE; }
	bool WasDisconnected() const override { return m_rejected; }
	bool WasRejected() const override { return m_rejected; }

	void Send(const uint8_t* p_data, size_t p_length) override
	{
		if (!IsConnected()) {
			return;
		}
		const isle_lan_result result = isle_lan_send(m_lan, p_data, p_length);
		if (result != ISLE_LAN_OK) {
			Report(result);
		}
		// The game cannot wait, and a gap would go unnoticed.
		if (result == ISLE_LAN_BUSY) {
			isle_lan_give_up(m_lan, p_data, p_length);
		}
	}

	size_t Receive(std::function<void(const uint8_t*, size_t)> p_callback) override
	{
		size_t count = 0;
		if (m_lan && !m_receiving) {
			m_receiving = true;
			count = isle_lan_poll(m_lan, Deliver, &p_callback);
			m_receiving = false;
			Report(isle_lan_get_error(m_lan));
			LogWarning();
		}
		if (m_wanted && Status() == ISLE_LAN_OUT && Clock::now() >= m_nextJoin) {
			Join();
		}
		return count;
	}

private:
	using Callback = std::function<void(const uint8_t*, size_t)>;
	using Clock = std::chrono::steady_clock;

	static void Deliver(void* p_callback, const uint8_t* p_data, size_t p_length)
	{
		(*static_cast<Callback*>(p_callback))(p_data, p_length);
	}

	// Whether each first byte of UTF-8 has its further ones. The library checks the rest.
	static bool HasWholeCharacters(const std::string& p_text)
	{
		int missing = 0;
		for (const char c : p_text) {
			const unsigned char byte = static_cast<unsigned char>(c);
			const bool isFurther = byte >> 6 == 2;
			if (isFurther != (missing > 0) || byte == 0xC0 || byte == 0xC1 || byte > 0xF4) {
				return false;
			}
			missing = isFurther ? missing - 1 : (byte >= 0xC0) + (byte >= 0xE0) + (byte >= 0xF0);
		}
		return missing == 0;
	}

	// Text whose % signs do not give characters, such as 100% or 100%fast, stands for itself, as it does in `isle-lan play`.
	static std::string Unescape(const std::string& p_text)
	{
		const auto isHex = [&](size_t p_index) { return std::isxdigit(static_cast<unsigned char>(p_text[p_index])) != 0; };
		std::string name;
		for (size_t i = 0; i < p_text.size(); i++) {
			if (p_text[i] != '%') {
				name += p_text[i];
			}
			else if (isHex(i + 1) && isHex(i + 2)) {
				name += static_cast<char>(std::stoi(p_text.substr(i + 1, 2), nullptr, 16));
				i += 2;
			}
			else {
				return p_text;
			}
		}
		if (!HasWholeCharacters(name)) {
			return p_text;
		}
		// A NUL would cut the name short, to that of another room. The empty name is refused.
		return name.find('\0') == std::string::npos ? name : "";
	}

	isle_lan_status Status() const { return m_lan ? isle_lan_get_status(m_lan) : ISLE_LAN_OUT; }

	void Join()
	{
		m_nextJoin = Clock::now() + std::chrono::seconds(1);
		if (!m_lan) {
			Report(isle_lan_open(&m_lan, &m_config));
			if (m_lan && !m_peer.empty()) {
				Log(isle_lan_add_peer(m_lan, m_peer.c_str()));
			}
		}
		if (m_lan) {
			isle_lan_set_wired(m_lan, m_wired);
			const bool isPrivate = m_password && *m_password;
			const isle_lan_result result = isPrivate ? isle_lan_join_private(m_lan, m_room.c_str(), m_password) : isle_lan_join(m_lan, m_room.c_str());
			// The game would go on in its last room, which may be open.
			if (isPrivate && result != ISLE_LAN_OK) {
				isle_lan_leave(m_lan);
			}
			Report(result);
		}
	}

	bool Done(isle_lan_result p_result)
	{
		if (p_result != ISLE_LAN_OK && m_logger) {
			m_logger(isle_lan_describe(p_result));
		}
		return p_result == ISLE_LAN_OK;
	}

	void Log(isle_lan_result p_result)
	{
		if (p_result == ISLE_LAN_OK) {
			return;
		}
		if (p_result != m_logged && m_logger) {
			const bool hasDetails = m_lan && p_result == isle_lan_get_error(m_lan);
			m_logger(hasDetails ? isle_lan_describe_error(m_lan) : isle_lan_describe(p_result));
		}
		m_logged = p_result;
	}

	void LogWarning()
	{
		const isle_lan_result warning = isle_lan_get_warning(m_lan);
		if (warning != ISLE_LAN_OK && warning != m_warning && m_logger) {
			m_logger(isle_lan_describe(warning));
		}
		m_warning = warning;
	}

	// A rejected game quits. One that has no network yet, or meets a firewall, plays on while this tries again.
	void Report(isle_lan_result p_result)
	{
		Log(p_result);
		const bool passing = p_result == ISLE_LAN_OK || p_result == ISLE_LAN_NO_SOCKET || p_result == ISLE_LAN_UNREACHABLE ||
							 p_result == ISLE_LAN_TOO_MANY_GUESSES;
		if (m_wanted && !passing && Status() == ISLE_LAN_OUT) {
			m_wanted = false;
			m_rejected = true;
		}
	}

	std::string m_peer;
	Logger m_logger;
	isle_lan_config m_config;
	std::string m_room;
	const char* m_password = nullptr;
	isle_lan* m_lan = nullptr;
	Clock::time_point m_nextJoin;
	isle_lan_result m_logged = ISLE_LAN_OK;
	isle_lan_result m_warning = ISLE_LAN_OK;
	bool m_wired = false;
	bool m_wanted = false;
	bool m_rejected = false;
	bool m_receiving = false;
};

} // namespace IsleLan

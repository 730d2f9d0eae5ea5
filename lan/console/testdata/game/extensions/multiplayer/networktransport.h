// Stands in for the game's header of this name: the seven calls that a transport must have.
#pragma once

#include <cstdint>
#include <functional>

namespace Multiplayer
{
struct NetworkTransport {
	using Handler = std::function<void(const std::uint8_t*, std::size_t)>;

	virtual ~NetworkTransport() {}
	virtual void Connect(const char*) = 0;
	virtual void Disconnect() = 0;
	virtual void Send(const std::uint8_t*, std::size_t) = 0;
	virtual std::size_t Receive(Handler) = 0;
	virtual bool IsConnected() const = 0;
	virtual bool WasDisconnected() const = 0;
	virtual bool WasRejected() const = 0;
};
} // namespace Multiplayer

// Datagrams between the members of one home network. They go straight to ns-3's Wi-Fi devices,
// with the bytes of an IPv4 and a UDP header before them, since an IP stack would add only CPU time.
#include "air.h"
#include "radio.h"

#include <ns3/propagation-delay-model.h>
#include <ns3/propagation-loss-model.h>
#include <ns3/config.h>
#include <ns3/ht-configuration.h>
#include <ns3/qos-txop.h>
#include <ns3/rng-seed-manager.h>
#include <ns3/sta-wifi-mac.h>
#include <ns3/yans-wifi-channel.h>

#include <deque>

namespace {

constexpr uint16_t etherTypeIPv4 = 0x0800;
constexpr int headerBytes = 28, fromAt = 0, toAt = 1;
constexpr int64_t cableMicroseconds = 100;

using Datagram = std::vector<uint8_t>;

struct Home {
	Ptr<WifiNetDevice> accessPoint;
	std::vector<Ptr<WifiNetDevice>> devices; // a wired member's is the access point's
	std::deque<Datagram> arrived;
	Datagram lent;
	Time origin;
};

// Never destroyed: ns-3's objects must not outlive its own statics.
Home &home = *new Home;

void CrossCableIfWired(int member, const std::function<void()> &then)
{
	if (home.devices[member] == home.accessPoint)
		Simulator::Schedule(MicroSeconds(cableMicroseconds), [then] { then(); });
	else
		then();
}

bool Receive(Ptr<NetDevice>, Ptr<const Packet> packet, uint16_t, const Address &)
{
	Datagram datagram(packet->GetSize());
	packet->CopyData(datagram.data(), datagram.size());
	CrossCableIfWired(datagram[toAt], [datagram] {
		home.arrived.push_back(datagram);
		Simulator::Stop();
	});
	return true;
}

void Send(int from, int to, const uint8_t *data, int size)
{
	Datagram datagram(headerBytes);
	datagram[fromAt] = from;
	datagram[toAt] = to;
	datagram.insert(datagram.end(), data, data + size);
	auto packet = Create<Packet>(datagram.data(), datagram.size());
	CrossCableIfWired(from, [=] { home.devices[from]->Send(packet, home.devices[to]->GetAddress(), etherTypeIPv4); });
}

air_arrival Advance(int64_t until)
{
	Time wait = home.origin + NanoSeconds(until) - Simulator::Now();
	if (home.arrived.empty() && wait.IsStrictlyPositive()) {
		EventId alarm = Simulator::Schedule(wait, [] { Simulator::Stop(); });
		Simulator::Run();
		Simulator::Remove(alarm);
	}
	int64_t now = (Simulator::Now() - home.origin).GetNanoSeconds();
	if (home.arrived.empty())
		return {now, 0, 0, 0, nullptr};
	home.lent = std::move(home.arrived.front());
	home.arrived.pop_front();
	return {now, home.lent[fromAt], home.lent[toAt], int(home.lent.size()) - headerBytes, home.lent.data() + headerBytes};
}

bool Associated(Ptr<WifiNetDevice> device)
{
	auto station = DynamicCast<StaWifiMac>(device->GetMac());
	return !station || station->IsAssociated();
}

void Wait(Time duration)
{
	Simulator::Stop(duration);
	Simulator::Run();
}

bool Associate()
{
	constexpr int stepMilliseconds = 100, steps = 200;
	for (int step = 0; step < steps; step++) {
		bool done = std::all_of(home.devices.begin(), home.devices.end(), Associated);
		// One step more, for the access point to hear the last ack.
		Wait(MilliSeconds(stepMilliseconds));
		if (done)
			return true;
	}
	return false;
}

// AgreeOnBlockAcks does on an idle channel what ns-3 would do when frames first queue up. On a busy one
// its handshake can leave a gap in the numbering, behind which the receiver holds the next 64 frames.
bool AgreeOnBlockAcks(Ptr<WifiNetDevice> from, Ptr<WifiNetDevice> to)
{
	constexpr int tries = 5, tryMilliseconds = 15;
	if (from == to || !from->GetHtConfiguration() || !to->GetHtConfiguration())
		return true;
	for (int i = 0; i < tries; i++) {
		for (int queued = 0; queued < 2; queued++)
			from->Send(Create<Packet>(headerBytes), to->GetAddress(), etherTypeIPv4);
		Wait(MilliSeconds(tryMilliseconds));
		if (from->GetMac()->GetQosTxop(AC_BE)->GetBaAgreementEstablished(to->GetMac()->GetAddress(), 0))
			return true;
	}
	return false;
}

bool Open(air_layout layout)
{
	RngSeedManager::SetRun(layout.seed);
	Config::SetDefault("ns3::QosTxop::AddBaResponseTimeout", TimeValue(Seconds(1)));
	medium.decodeAll = layout.decode_all;

	auto loss = CreateObject<FixedRssLossModel>();
	loss->SetRss(signalDbm);
	auto channel = CreateObject<YansWifiChannel>();
	channel->SetPropagationLossModel(loss);
	channel->SetPropagationDelayModel(CreateObject<ConstantSpeedPropagationDelayModel>());

	home.accessPoint = NewAccessPoint(layout.access_point, channel);
	bool qos = layout.access_point != AIR_G; // ns-3's newer access points send a station nothing else
	for (int i = 0; i < layout.count; i++)
		home.devices.push_back(layout.members[i] == AIR_CABLE ? home.accessPoint : NewStation(layout.members[i], qos, channel));

	bool ready = Associate();
	for (auto device : home.devices)
		ready = ready && AgreeOnBlockAcks(device, home.accessPoint) && AgreeOnBlockAcks(home.accessPoint, device);
	for (auto device : home.devices)
		device->SetReceiveCallback(MakeCallback(Receive));
	home.origin = Simulator::Now();
	medium.used = Time();
	medium.dataFrames = 0;
	return ready;
}

void Block(int64_t duration) { medium.Block(NanoSeconds(duration)); }

air_usage Usage() { return {medium.used.GetNanoSeconds(), medium.dataFrames}; }

} // namespace

extern "C" const air_calls air = {Open, Send, Advance, Block, Usage};

// The channel that all radios share. Each hears every other equally well, so frames are lost only by colliding.
#pragma once

#include <ns3/channel-access-manager.h>
#include <ns3/simulator.h>
#include <ns3/wifi-mac.h>
#include <ns3/wifi-net-device.h>
#include <ns3/wifi-psdu.h>
#include <ns3/wifi-utils.h>
#include <ns3/yans-wifi-phy.h>

#include <algorithm>
#include <bitset>

using namespace ns3;

constexpr double signalDbm = -45;

class Medium {
public:
	Time used;
	int64_t dataFrames = 0;
	// Leaves delivery to ns-3's own channel, where every radio decodes every frame.
	bool decodeAll = false;

	void Add(Ptr<WifiNetDevice> device)
	{
		radios.push_back({device->GetPhy(), device->GetMac()->GetChannelAccessManager(), device->GetMac()->GetAddress(), {}});
	}

	// Block keeps every radio from starting to send. Their queues go on filling.
	void Block(Time duration)
	{
		for (Radio &radio : radios)
			radio.access->NotifyNavStartNow(duration);
	}

	// Meter charges a transmission its length and the silence before it, up to a lone sender's mean wait.
	void Meter(const WifiPhy &sender, const WifiPpdu &ppdu)
	{
		constexpr int arbitrationSlots = 3, contentionWindow = 15;
		Time meanWait = sender.GetSifs() + sender.GetSlot() * (2 * arbitrationSlots + contentionWindow) / 2;
		Time now = Simulator::Now(), end = Max(now + ppdu.GetTxDuration(), silentFrom);
		used += end - Max(silentFrom, now - meanWait);
		silentFrom = end;
		if (ppdu.GetPsdu()->GetHeader(0).IsData())
			dataFrames += ppdu.GetPsdu()->GetNMpdus();
	}

	// Carry has only addressees decode, which is most of ns-3's work in a large room. They also get
	// whatever overlaps their frame, so ns-3 still decides collisions. The others just stay silent.
	void Carry(const WifiPhy &sender, Ptr<const WifiPpdu> ppdu)
	{
		Time now = Simulator::Now();
		frames.erase(std::remove_if(frames.begin(), frames.end(), [&](const Frame &f) { return f.end <= now; }), frames.end());
		if (frames.empty())
			addressees.reset();

		Frame sent{ppdu, now + ppdu->GetTxDuration(), {}};
		Mac48Address to = ppdu->GetPsdu()->GetAddr1();
		bool toAll = to.IsGroup();
		for (size_t i = 0; i < radios.size(); i++) {
			sent.known[i] = PeekPointer(radios[i].phy) == &sender;
			addressees[i] = addressees[i] || toAll || radios[i].address == to;
		}
		frames.push_back(sent);
		for (Frame &frame : frames)
			GiveToAddressees(frame);
		Simulator::Schedule(WifiPhy::GetPreambleDetectionDuration(), [this, frame = frames.back()] { SilenceOthers(frame); });
	}

private:
	using RadioSet = std::bitset<128>;

	struct Radio {
		Ptr<WifiPhy> phy;
		Ptr<ChannelAccessManager> access;
		Mac48Address address;
		Time silentUntil;
	};

	struct Frame {
		Ptr<const WifiPpdu> ppdu;
		Time end;
		RadioSet known; // its sender, and those that were given it
	};

	void GiveToAddressees(Frame &frame)
	{
		RadioSet missing = addressees & ~frame.known;
		frame.known |= missing;
		for (size_t i = 0; i < radios.size(); i++) {
			if (!missing[i])
				continue;
			Simulator::ScheduleNow([phy = radios[i].phy, ppdu = frame.ppdu->Copy(), left = frame.end - Simulator::Now()] {
				RxPowerWattPerChannelBand power{{{0, 0}, DbmToW(signalDbm)}};
				phy->StartReceivePreamble(ppdu, power, left);
			});
		}
	}

	void SilenceOthers(const Frame &frame)
	{
		// Only a frame that can be read reserves the time for its ack.
		bool collided = frames.size() > 1;
		Time until = frame.end + (collided ? Time() : frame.ppdu->GetPsdu()->GetDuration());
		Time silence = until - Simulator::Now();
		for (size_t i = 0; i < radios.size(); i++) {
			if (frame.known[i] || until <= radios[i].silentUntil)
				continue;
			radios[i].silentUntil = until;
			radios[i].access->NotifyNavStartNow(silence);
		}
	}

	std::vector<Radio> radios;
	std::vector<Frame> frames; // on the air now
	RadioSet addressees;       // of those frames
	Time silentFrom;
};

inline Medium &medium = *new Medium;

class MediumPhy : public YansWifiPhy {
public:
	static TypeId GetTypeId()
	{
		static TypeId id = TypeId("MediumPhy").SetParent<YansWifiPhy>().AddConstructor<MediumPhy>();
		return id;
	}

	void StartTx(Ptr<const WifiPpdu> ppdu, const WifiTxVector &vector) override
	{
		medium.Meter(*this, *ppdu);
		if (medium.decodeAll)
			YansWifiPhy::StartTx(ppdu, vector);
		else
			medium.Carry(*this, ppdu);
	}
};

// How an access point or a station is set up. What is not named here is ns-3's default.
#pragma once

#include "air.h"
#include "medium.h"

#include <ns3/boolean.h>
#include <ns3/constant-position-mobility-model.h>
#include <ns3/constant-rate-wifi-manager.h>
#include <ns3/erp-ofdm-phy.h>
#include <ns3/node.h>
#include <ns3/ssid.h>
#include <ns3/string.h>
#include <ns3/uinteger.h>
#include <ns3/vht-phy.h>
#include <ns3/yans-wifi-helper.h>

// TopRate sends at the best rate that both ends have, with one stream and the long guard interval.
class TopRate : public ConstantRateWifiManager {
public:
	static TypeId GetTypeId()
	{
		static TypeId id = TypeId("TopRate").SetParent<ConstantRateWifiManager>().AddConstructor<TopRate>();
		return id;
	}

private:
	WifiTxVector DoGetDataTxVector(WifiRemoteStation *station, uint16_t allowedWidth) override
	{
		if (GetVhtSupported() && GetVhtSupported(station))
			return Vector(VhtPhy::GetVhtMcs9(), WIFI_PREAMBLE_VHT_SU, std::min<uint16_t>(allowedWidth, 80), station);
		if (GetHtSupported() && GetHtSupported(station))
			return Vector(HtPhy::GetHtMcs7(), WIFI_PREAMBLE_HT_MF, 20, station);
		return Vector(ErpOfdmPhy::GetErpOfdmRate54Mbps(), WIFI_PREAMBLE_LONG, 20, station);
	}

	WifiTxVector Vector(WifiMode mode, WifiPreamble preamble, uint16_t megahertz, WifiRemoteStation *station)
	{
		constexpr uint16_t guardNanoseconds = 800;
		return {mode, GetDefaultTxPowerLevel(), preamble, guardNanoseconds, 1, 1, 0, megahertz, GetAggregation(station)};
	}
};

struct MediumPhyHelper : YansWifiPhyHelper {
	MediumPhyHelper() { m_phy.at(0).SetTypeId(MediumPhy::GetTypeId()); }
};

inline Ptr<WifiNetDevice> NewRadio(air_attachment standard, const WifiMacHelper &mac, Ptr<YansWifiChannel> channel)
{
	MediumPhyHelper phy;
	phy.SetChannel(channel);
	phy.Set("ChannelSettings", StringValue(standard == AIR_AC ? "{42, 80, BAND_5GHZ, 0}" : "{6, 20, BAND_2_4GHZ, 0}"));

	WifiHelper wifi;
	wifi.SetStandard(standard == AIR_AC ? WIFI_STANDARD_80211ac : standard == AIR_N ? WIFI_STANDARD_80211n : WIFI_STANDARD_80211g);
	wifi.SetRemoteStationManager(TopRate::GetTypeId().GetName());
	wifi.DisableFlowControl();

	auto node = CreateObject<Node>();
	node->AggregateObject(CreateObject<ConstantPositionMobilityModel>());
	auto device = DynamicCast<WifiNetDevice>(wifi.Install(phy, mac, node).Get(0));
	medium.Add(device);
	return device;
}

inline Ptr<WifiNetDevice> NewAccessPoint(air_attachment standard, Ptr<YansWifiChannel> channel)
{
	WifiMacHelper mac;
	mac.SetType("ns3::ApWifiMac", "Ssid", SsidValue(Ssid("home")));
	return NewRadio(standard, mac, channel);
}

inline Ptr<WifiNetDevice> NewStation(air_attachment standard, bool qos, Ptr<YansWifiChannel> channel)
{
	// A station never gives its access point up, however many beacons a full channel costs it.
	WifiMacHelper mac;
	mac.SetType("ns3::StaWifiMac", "Ssid", SsidValue(Ssid("home")), "MaxMissedBeacons", UintegerValue(1000000), "QosSupported", BooleanValue(qos));
	return NewRadio(standard, mac, channel);
}

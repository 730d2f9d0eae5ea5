package lan

import (
	"net"

	"golang.org/x/sys/windows"
)

// The bits of a MIB_IF_ROW2's InterfaceAndOperStatusFlags.
const (
	hardwareInterface = 1 << 0
	connectorPresent  = 1 << 2
)

// mediumOf reads the row that has the IfType of GetAdaptersAddresses, and also tells
// hardware from the adapters of Hyper-V and of VPNs, whose type is Ethernet too.
func mediumOf(iface net.Interface) medium {
	// Before Windows 10 1703 the function is missing, and calling it would panic.
	if windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetIfEntry2Ex").Find() != nil {
		return unknownMedium
	}
	row := windows.MibIfRow2{InterfaceIndex: uint32(iface.Index)}
	switch err := windows.GetIfEntry2Ex(windows.MibIfEntryNormalWithoutStatistics, &row); {
	case err != nil:
		return unknownMedium
	case row.Type == windows.IF_TYPE_IEEE80211:
		return radioMedium
	case row.InterfaceAndOperStatusFlags&hardwareInterface == 0:
		return virtualMedium
	case row.Type == windows.IF_TYPE_ETHERNET_CSMACD && row.InterfaceAndOperStatusFlags&connectorPresent != 0:
		return cableMedium
	}
	return unknownMedium
}

package lan

import (
	"net"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The network type in a media word, from <net/if_media.h>.
const (
	mediaTypeMask = 0xe0
	mediaEthernet = 0x20
	mediaWiFi     = 0x80
)

// mediaRequest is struct ifmediareq, which is packed to 44 bytes.
type mediaRequest struct {
	name    [unix.IFNAMSIZ]byte
	current int32
	_       [6]int32 // mask, status, active, and an empty list of the other media
}

func mediumOf(iface net.Interface) medium {
	// Hardware is named en0 and so on. Bridges would report Ethernet too.
	if !strings.HasPrefix(iface.Name, "en") {
		return virtualMedium
	}
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return unknownMedium
	}
	defer unix.Close(fd)
	var request mediaRequest
	copy(request.name[:], iface.Name)
	// Package unix has no call for this request. This one only hands the pointer to libc's ioctl.
	if unix.IoctlSetWinsize(fd, unix.SIOCGIFMEDIA, (*unix.Winsize)(unsafe.Pointer(&request))) != nil {
		return unknownMedium
	}
	switch request.current & mediaTypeMask {
	case mediaEthernet:
		return cableMedium
	case mediaWiFi:
		return radioMedium
	}
	return unknownMedium
}

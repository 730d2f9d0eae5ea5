package lan

import (
	"io/fs"
	"net"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// borrowedLinks are drivers that look like Ethernet, but pass packets to a
// virtual machine's host or a phone, which may well be on Wi-Fi.
var borrowedLinks = []string{"virtio_net", "hv_netvsc", "vmxnet3", "vif", "rndis_host", "ipheth"}

func mediumOf(iface net.Interface) medium { return sysfsMedium(os.DirFS("/sys/class/net"), iface) }

func sysfsMedium(sysfs fs.FS, iface net.Interface) medium {
	const ethernet = "1" // ARPHRD_ETHER, which Wi-Fi has too
	has := func(name string) bool {
		_, err := fs.Stat(sysfs, path.Join(iface.Name, name))
		return err == nil
	}
	read := func(name string) string {
		text, _ := fs.ReadFile(sysfs, path.Join(iface.Name, name)) // what is missing is empty
		return strings.TrimSpace(string(text))
	}
	// Sysfs shows the network namespace that mounted it, which need not be this one.
	isSame := read("ifindex") == strconv.Itoa(iface.Index) && (iface.HardwareAddr == nil || read("address") == iface.HardwareAddr.String())
	kind := ueventValue(read("uevent"), "DEVTYPE")
	switch {
	case !isSame:
		return unknownMedium
	case kind == "wlan" || has("wireless") || has("phy80211"):
		return radioMedium
	case !has("device"):
		return virtualMedium
	case read("type") != ethernet, kind != "" && kind != "dsa": // dsa is a port of a built-in switch
		return unknownMedium
	case slices.Contains(borrowedLinks, ueventValue(read("device/uevent"), "DRIVER")):
		return unknownMedium
	}
	return cableMedium
}

func ueventValue(uevent, key string) string {
	for line := range strings.Lines(uevent) {
		if value, ok := strings.CutPrefix(line, key+"="); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

package lan

import (
	"net"
	"testing"
	"testing/fstest"
)

func TestSysfsTellsACableFromWhatLooksLikeOne(t *testing.T) {
	type files map[string]string
	const driver, card = "device/uevent", "DRIVER=r8169\nPCI_CLASS=20000"
	iface := net.Interface{Index: 2, Name: "net0", HardwareAddr: net.HardwareAddr{2, 0, 0, 0, 0, 0xab}}
	for name, c := range map[string]struct {
		files
		want medium
	}{
		"a card":                     {files{driver: card}, cableMedium},
		"Wi-Fi":                      {files{driver: "DRIVER=iwlwifi", "uevent": "DEVTYPE=wlan\nINTERFACE=net0"}, radioMedium},
		"Wi-Fi with an old driver":   {files{driver: "DRIVER=r8188eu", "wireless/link": ""}, radioMedium},
		"a veth":                     {files{}, virtualMedium},
		"a modem":                    {files{driver: "DRIVER=cdc_mbim", "uevent": "DEVTYPE=wwan"}, unknownMedium},
		"InfiniBand":                 {files{driver: "DRIVER=mlx5_core", "type": "32"}, unknownMedium},
		"a virtual machine's card":   {files{driver: "DRIVER=virtio_net"}, unknownMedium},
		"another namespace's card":   {files{driver: card, "ifindex": "4"}, unknownMedium},
		"one that has the index too": {files{driver: card, "address": "02:00:00:00:00:01"}, unknownMedium},
	} {
		sysfs := fstest.MapFS{}
		for _, layer := range []files{{"ifindex": "2", "address": "02:00:00:00:00:ab", "type": "1"}, c.files} {
			for file, text := range layer {
				sysfs["net0/"+file] = &fstest.MapFile{Data: []byte(text + "\n")}
			}
		}
		if got := sysfsMedium(sysfs, iface); got != c.want {
			t.Errorf("%s: got medium %d, want %d", name, got, c.want)
		}
	}
}

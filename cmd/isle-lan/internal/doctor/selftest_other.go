//go:build !linux

package doctor

import "github.com/isle-lan/isle-lan/discovery"

// testFirewall tests nothing: only Linux is known to filter its own multicast
// as it does the LAN's.
func testFirewall([]discovery.Interface, uint16) []selfTest { return nil }

//go:build !linux && !windows && !darwin

package lan

import "net"

func mediumOf(net.Interface) medium { return unknownMedium }

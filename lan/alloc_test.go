//go:build !race

package lan_test

import "testing"

// The race detector allocates by itself.
func TestAStateIsSentAndReceivedWithoutAllocation(t *testing.T) {
	if allocations := testing.AllocsPerRun(2000, passState(t)); allocations > 0 {
		t.Errorf("%v allocations for each state", allocations)
	}
}

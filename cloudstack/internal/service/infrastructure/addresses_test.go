package infrastructure

import (
	"testing"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/stretchr/testify/assert"
)

func TestNormalVLANs(t *testing.T) {
	for written, want := range map[string]string{
		"100-200": "100-200", "7": "7-7", "300 - 400 ,\n100-200,": "100-200,300-400", "1-5,6,3-9,11": "1-9,11-11",
		"200-100": "", "1-": "", "a": "", "1-2-3": "", "-4": "",
	} {
		assert.Equal(t, want, normalVLANs(written), "%q", written)
	}
}

func TestWidestRangeLeavesOutTheGateway(t *testing.T) {
	for gateway, want := range map[string]string{"10.0.0.1": "10.0.1.254", "10.0.1.254": "10.0.1.253"} {
		arguments := map[string]string{"gateway": gateway, "netmask": "255.255.254.0", "start_ip": "10.0.0.9"}
		assert.Equal(t, want, spanOf(func(key string) string { return arguments[key] }).widest().String())
	}
}

func TestMovesCleanlyKnowsWhatTheServerWouldDamage(t *testing.T) {
	moved := cloudstack.PodIpranges{Startip: "10.0.0.2", Endip: "10.0.0.20"}
	single := cloudstack.PodIpranges{Startip: "10.0.0.2", Endip: "10.0.0.2"}
	alone := []cloudstack.PodIpranges{moved}
	assert.True(t, movesCleanly(alone, moved, "10.0.0.5", "10.0.0.200"))
	assert.False(t, movesCleanly(alone, moved, "10.0.0.200", "10.0.0.210"))
	assert.False(t, movesCleanly(append(alone, cloudstack.PodIpranges{Startip: "10.0.0.201", Endip: "10.0.0.209"}),
		moved, "10.0.0.2", "10.0.0.30"))
	assert.False(t, movesCleanly([]cloudstack.PodIpranges{single}, single, "10.0.0.1", "10.0.0.9"))
}

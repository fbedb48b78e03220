package tenancy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const someID = "0b6f3c1e-7d52-4a8e-9c41-5e2f8a7d3b90"

func TestParseLimitID(t *testing.T) {
	for id, want := range map[string]limitKey{
		"16-domain-" + someID:                     {limitOwner{domainID: someID}, 16, ""},
		" GPU-Project-" + strings.ToUpper(someID): {limitOwner{projectID: someID}, 16, ""},
		"user_vm-account-a-domain-b/c-" + someID:  {limitOwner{account: "a-domain-b/c", domainID: someID}, 0, ""},
		"2-account-team-" + someID + "/fast/" + someID: {
			limitOwner{account: "team", domainID: someID}, 2, "fast/" + someID,
		},
	} {
		got, err := parseLimitID(id)
		require.NoError(t, err, id)
		assert.Equal(t, want, got, id)
	}
	for _, id := range []string{"", "16", "17-domain-" + someID, "gpus-domain-" + someID, "16-account-" + someID,
		"16-project-name"} {
		_, err := parseLimitID(id)
		assert.Error(t, err, id)
	}
}

func FuzzParseLimitID(f *testing.F) {
	f.Add("gpu-account-a-b-" + someID + "/a100")
	f.Add("0-project-" + someID)
	f.Fuzz(func(t *testing.T, id string) {
		if key, err := parseLimitID(id); err == nil {
			again, err := parseLimitID(key.id())
			require.NoError(t, err)
			assert.Equal(t, key, again)
		}
	})
}

func FuzzParseMemberID(f *testing.F) {
	f.Add("a/b/User/c/account/d")
	f.Add(someID + "/account/" + someID)
	f.Fuzz(func(t *testing.T, id string) {
		if project, who, err := parseMemberID(id); err == nil {
			assert.True(t, strings.HasPrefix(id, project+"/"))
			assert.NotEqual(t, member{}, who)
		}
	})
}

func TestGPUQuota(t *testing.T) {
	for limit, want := range map[string][2]int{"4": {4, 1}, "3": {3, 0}, "2": {2, 0}, "0": {0, 0},
		"Unlimited": {-1, -1}, "": {-1, -1}} {
		assert.Equal(t, tf.Values{"gpu_limit": want[0], "gpu_used": 3, "gpu_available": want[1]},
			flattenGPUQuota(limit, 3), limit)
	}
}

package datasource

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

func TestLookUpsOfAPlanShareOneListing(t *testing.T) {
	setUp, source := simulatedSearcher(t, 0), profileSource().Singular("")
	var ids []string
	for i := range 30 {
		ids = append(ids, setUp.addProfile(someDevice(setUp), fmt.Sprint("p-", i), "1").ID)
	}
	for pattern, requests := range map[string]int{"^[pq]-%d$": 1, "^p-%d$": 7} {
		s := setUp.newRun()
		for i, id := range ids {
			d, err := s.read(source, where("name", fmt.Sprintf(pattern, i)))
			require.NoError(t, err)
			assert.Equal(t, id, d.Id())
		}
		assert.Len(t, s.asked(), requests, pattern)
	}
}

func TestSharedLookUpsAreNeverStale(t *testing.T) {
	other, source := simulatedSearcher(t, 0), profileSource().Singular("")
	s, device := other.newRun(), someDevice(other)
	newest := func(pattern string) string {
		d, err := s.read(source, where("name", pattern).and("most_recent", true))
		require.NoError(t, err)
		return d.Id()
	}
	assert.Equal(t, other.addProfile(device, "p-1", "1").ID, newest("^p-[0-9]"))
	assert.Equal(t, other.addProfile(device, "q-1", "1").ID, newest("^q-[0-9]"), "a miss is asked again")
	assert.Equal(t, s.addProfile(device, "p-2", "1").ID, newest("^p-[0-9]"), "an own write is seen")
}

func someDevice(s searcher) string {
	list := api.Command("listGpuCards", nil)
	cards, err := api.List[struct{ DeviceID string }](s.t.Context(), s.client, list, "gpucard")
	require.NoError(s.t, err)
	return cards[0].DeviceID
}

package api

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

// stocked returns a client that has written nothing, for a cloud with that many more offerings.
func stocked(t testing.TB, options simulator.Options, count int) (*Client, *simulator.Server, []string) {
	t.Helper()
	writer, sim := simulated(t, options)
	ids := make([]string, count)
	for i := range ids {
		ids[i] = createOffering(t, writer, fmt.Sprint("own", i)).Id
	}
	reader, err := New(writer.config)
	require.NoError(t, err)
	sim.ResetRequests()
	return reader, sim, ids
}

// readAll reads ten at a time, as a refresh does.
func readAll(ctx context.Context, t testing.TB, c *Client, ids []string) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(10)
	for _, id := range ids {
		group.Go(func() error {
			found, err := offerings.Get(ctx, c, id)
			if err == nil {
				assert.Equal(t, id, found.Id)
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
}

func TestListFollowsTheServersPageSize(t *testing.T) {
	client, sim, _ := stocked(t, simulator.Options{PageSize: 2}, 4)
	rows, err := offerings.List(t.Context(), client, nil)
	require.NoError(t, err)
	assert.Len(t, rows, 7)
	assert.Len(t, sim.Requests(), 4)
}

func TestListMissesNoRowWhileOthersAreDeleted(t *testing.T) {
	for _, deleted := range []int{1, 2, 3, 4} {
		writer, sim, ids := stocked(t, simulator.Options{PageSize: 2}, 6)
		all, err := offerings.List(t.Context(), writer, Params{"keyword": "own"})
		require.NoError(t, err)
		var once sync.Once
		reader := serve(t, http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
			if in.FormValue("page") == "3" {
				once.Do(func() {
					for _, row := range all[:deleted] {
						assert.NoError(t, writer.Exec(in.Context(),
							Command("deleteServiceOffering", Params{"id": row.Id})))
					}
				})
			}
			sim.ServeHTTP(out, in)
		}), writer.config.APIKey, writer.config.SecretKey)
		rows, err := offerings.List(t.Context(), reader, Params{"keyword": "own"})
		require.NoError(t, err)
		require.Len(t, all, len(ids))
		assert.ElementsMatch(t, all, rows, "with %d deleted", deleted)
	}
}

func TestListEndsOnACommandThatIgnoresPaging(t *testing.T) {
	client, requests := answering(t, http.StatusOK,
		`{"listserviceofferingsresponse":{"count":900,"serviceoffering":[{"id":"a"},{"id":"b"}]}}`)
	rows, err := offerings.List(t.Context(), client, nil)
	require.NoError(t, err)
	assert.Len(t, rows, 2)
	assert.EqualValues(t, 2, requests.Load())
}

func TestOnlyTheObjectsOwnIDCountsAsGone(t *testing.T) {
	client, sim, ids := stocked(t, simulator.Options{}, 1)
	_, err := offerings.Get(t.Context(), client, noSuchID)
	assert.True(t, IsNotFound(err, noSuchID))

	inMissingZone := offerings
	inMissingZone.Params = Params{"zoneid": noSuchID}
	_, err = inMissingZone.Get(t.Context(), client, ids[0])
	require.Error(t, err)
	assert.False(t, IsNotFound(err, ids[0]))

	sim.ResetRequests()
	_, err = offerings.Get(t.Context(), client, "1")
	require.ErrorContains(t, err, "an ID is a UUID")
	assert.Empty(t, sim.Requests())
}

func TestSharedReadsCostWhatTheCloudsSizeJustifies(t *testing.T) {
	for _, c := range []struct{ cloud, reads, requests int }{
		{cloud: 500, reads: 500, requests: soloReads + 1 + 2},
		{cloud: 2000, reads: 5, requests: 5},
		{cloud: 2000, reads: 10, requests: 10 + 1},
	} {
		client, sim, ids := stocked(t, simulator.Options{}, c.cloud)
		readAll(Refreshing(t.Context()), t, client, ids[:c.reads])
		assert.Len(t, sim.Requests(), c.requests, "%+v", c)
	}
}

func TestSharedReadsAreNeverStale(t *testing.T) {
	client, sim, ids := stocked(t, simulator.Options{}, 10)
	ctx := Refreshing(t.Context())
	readAll(ctx, t, client, ids)

	// What the listing lacks is asked for, and nothing is shared outside a refresh.
	other, err := New(client.config)
	require.NoError(t, err)
	late := createOffering(t, other, "late").Id
	sim.ResetRequests()
	readAll(ctx, t, client, []string{late, ids[0]})
	readAll(t.Context(), t, client, ids[:1])
	assert.Len(t, sim.Requests(), 2)

	require.NoError(t, client.Exec(ctx, Command("updateServiceOffering", Params{"id": ids[0], "name": "renamed"})))
	found, err := offerings.Get(ctx, client, ids[0])
	require.NoError(t, err)
	assert.Equal(t, "renamed", found.Name)
}

func TestFailedSharedListingFallsBackToIDs(t *testing.T) {
	client, sim, ids := stocked(t, simulator.Options{}, 10)
	ctx := Refreshing(t.Context())
	readAll(ctx, t, client, ids[:soloReads])
	sim.Inject(simulator.Fault{Kind: simulator.BadGateway, Times: 2})
	readAll(ctx, t, client, ids[soloReads:])
	assert.Len(t, sim.Requests(), len(ids)+2)
}

func TestListOnceLastsUntilThatKindIsWritten(t *testing.T) {
	client, sim, _ := stocked(t, simulator.Options{}, 1)
	named := func() int {
		rows, err := offerings.ListOnce(t.Context(), client, Params{"name": "own0"})
		require.NoError(t, err)
		return len(rows)
	}
	assert.Equal(t, 1, named())
	require.NoError(t, client.Exec(t.Context(), Command("createDomain", Params{"name": "other"})))
	assert.Equal(t, 1, named())
	assert.Len(t, sim.Requests(), 2)

	create := Command("createServiceOffering", Params{"name": "own0"})
	require.NoError(t, client.Exec(t.Context(), create.Changes(offerings.Kind)))
	assert.Equal(t, 2, named())
	require.NoError(t, client.Exec(Changing(t.Context(), offerings.Kind), create))
	assert.Equal(t, 3, named())
	_, err := Creation[cloudstack.ServiceOffering]{Kind: offerings, Request: create}.Run(t.Context(), client)
	require.NoError(t, err)
	assert.Equal(t, 4, named())
}

func TestHiddenObjectIsNotGone(t *testing.T) {
	client, _ := simulated(t, simulator.Options{})
	first := func(command, key string) string {
		rows, err := List[object](t.Context(), client, Command(command, nil), key)
		require.NoError(t, err)
		return rows[0].ID
	}
	volumes := ListerOf[object](Kind{Command: "listVolumes", Key: "volume", Owned: true})
	made, err := Creation[object]{Kind: volumes, Async: true, Request: Command("createVolume", Params{
		"name": "v", "zoneid": first("listZones", "zone"), "diskofferingid": first("listDiskOfferings", "diskoffering"),
	})}.Run(t.Context(), client)
	require.NoError(t, err)
	require.NoError(t, client.Exec(t.Context(),
		Command("updateVolume", Params{"id": made.ID, "displayvolume": "false"})))
	_, err = volumes.Get(t.Context(), client, made.ID)
	require.True(t, IsNotFound(err, made.ID))

	volumes.DisplayParam = "displayvolume"
	found, err := volumes.Get(t.Context(), client, made.ID)
	require.NoError(t, err)
	assert.Equal(t, made, found)
	all, err := volumes.ListWithHidden(t.Context(), client, nil)
	require.NoError(t, err)
	assert.Equal(t, []*object{made}, all)

	volumes.DisplayParam = "ignored" // As the real one is for other roles.
	require.NoError(t, client.Exec(t.Context(),
		Command("updateVolume", Params{"id": made.ID, "displayvolume": "true"})))
	all, err = volumes.ListWithHidden(t.Context(), client, nil)
	require.NoError(t, err)
	assert.Len(t, all, 1)
}

func TestUnknownListNamesItsRelease(t *testing.T) {
	client, _ := simulated(t, simulator.Options{})
	_, err := ListerOf[object](Kind{Command: "listNovelties", Since: "4.99"}).List(t.Context(), client, nil)
	assert.EqualError(t, err, "this server has no listNovelties command, which needs CloudStack 4.99 or later")
}

func BenchmarkRefresh(b *testing.B) {
	for _, count := range []int{500, 5000} {
		template, _, ids := stocked(b, simulator.Options{}, count)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				client, err := New(template.config)
				require.NoError(b, err)
				readAll(Refreshing(b.Context()), b, client, ids)
			}
		})
	}
}

func TestListByServesManyValuesFromOneListing(t *testing.T) {
	client, sim, ids := stocked(t, simulator.Options{}, 30)
	ctx := Refreshing(t.Context())
	for i, id := range ids {
		rows, err := offerings.ListBy(ctx, client, nil, "name", fmt.Sprint("own", i))
		require.NoError(t, err)
		require.Len(t, rows, 1)
		assert.Equal(t, id, rows[0].Id)
	}
	assert.Len(t, sim.Requests(), soloReads+2)

	other, err := New(client.config)
	require.NoError(t, err)
	createOffering(t, other, "late")
	rows, err := offerings.ListBy(ctx, client, nil, "name", "late")
	require.NoError(t, err)
	assert.Len(t, rows, 1, "a value that the listing lacks is asked for")
}

func TestSharedListLastsUntilTheFirstWrite(t *testing.T) {
	client, sim, _ := stocked(t, simulator.Options{}, 1)
	count := func() int {
		rows, err := offerings.ListShared(Refreshing(t.Context()), client, Params{"keyword": "own"})
		require.NoError(t, err)
		return len(rows)
	}
	assert.Equal(t, []int{1, 1}, []int{count(), count()})
	assert.Len(t, sim.Requests(), 1)
	createOffering(t, client, "own too")
	assert.Equal(t, 2, count())
}

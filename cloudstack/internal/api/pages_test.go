package api

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// listChanging lists rows whose IDs count from 0, and lets change edit them before each request. Every row has a
// figure that differs from one request to the next.
func listChanging(t *testing.T, count, limit int, change func(request int, rows []int) []int) (ids []int, asked int) {
	t.Helper()
	rows := make([]int, count)
	for i := range rows {
		rows[i] = i
	}
	client := serve(t, http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		asked++
		rows = change(asked, rows)
		start, size := 0, limit
		if page, err := strconv.Atoi(in.FormValue("page")); err == nil {
			size, _ = strconv.Atoi(in.FormValue("pagesize"))
			start = (page - 1) * size
		}
		assert.LessOrEqual(t, size, limit)
		var body strings.Builder
		for _, id := range rows[min(start, len(rows)):min(start+size, len(rows))] {
			fmt.Fprintf(&body, `{"id":"%d","cpuused":%d},`, id, asked)
		}
		fmt.Fprint(out, listReply(len(rows), body.String()))
	}), "the-key", "the-secret")
	found, err := List[struct {
		ID int `json:"id,string"`
	}](t.Context(), client, Command("listRows", nil), "row")
	require.NoError(t, err)
	for _, row := range found {
		ids = append(ids, row.ID)
	}
	return ids, asked
}

func TestListMissesNoRowWhenCreatesMakeUpForDeletes(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // A repeatable sample.
	for range 100 {
		count, limit, at, replaced := 60+dice.IntN(60), 10+dice.IntN(15), 2+dice.IntN(2), 1+dice.IntN(9)
		ids, _ := listChanging(t, count, limit, func(request int, rows []int) []int {
			for i := 0; request == at && i < replaced; i++ {
				rows = append(rows[1:], count+i)
			}
			return rows
		})
		slices.Sort(ids)
		require.Len(t, ids, count+replaced, "%d rows in pages of %d, %d replaced", count, limit, replaced)
		require.Len(t, slices.Compact(ids), count+replaced)
	}
}

func TestListMissesNoRowWhenEveryPageFollowsAChange(t *testing.T) {
	for seed := range uint64(100) {
		dice := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // A repeatable sample.
		count, deleted := 100+dice.IntN(100), map[int]bool{}
		next := count
		ids, _ := listChanging(t, count, 20, func(request int, rows []int) []int {
			if request == 1 {
				return rows
			}
			for range dice.IntN(6) {
				at := dice.IntN(len(rows))
				deleted[rows[at]] = true
				rows = slices.Delete(rows, at, at+1)
			}
			for range dice.IntN(6) {
				rows, next = slices.Insert(rows, dice.IntN(len(rows)), next), next+1
			}
			return rows
		})
		for id := range count {
			assert.True(t, deleted[id] || slices.Contains(ids, id), "seed %d loses the row %d", seed, id)
		}
	}
}

func TestOverlappingPagesCostFewRequests(t *testing.T) {
	for count, requests := range map[int]int{500: 1, 501: 2, 1900: 4, 2000: 5, 20_000: 42} {
		ids, asked := listChanging(t, count, 500, func(_ int, rows []int) []int { return rows })
		assert.Len(t, ids, count)
		assert.Equal(t, requests, asked, "%d rows", count)
	}
}

package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func listReply(count int, rows string) string {
	return fmt.Sprintf(`{"listrowsresponse":{"count":%d,"row":[%s]}}`, count, strings.TrimSuffix(rows, ","))
}

func listRows[T any](t *testing.T, body string) ([]*T, error) {
	t.Helper()
	client, _ := answering(t, http.StatusOK, body)
	return List[T](t.Context(), client, Command("listRows", nil), "row")
}

func TestEmptyListMayBeNamedAfterItsRows(t *testing.T) {
	rows, err := listRows[struct{}](t, `{"rowresponse":{}}`)
	require.NoError(t, err)
	assert.Empty(t, rows)
	_, err = listRows[struct{}](t, `{"otherresponse":{}}`)
	assert.ErrorContains(t, err, "not CloudStack's reply")
}

func TestListPastALimitIsRefusedAfterOneRequest(t *testing.T) {
	for _, test := range []struct{ body, limit string }{
		{listReply(1, strings.Repeat("{},", MaxRows+1)), "100000 rows"},
		{listReply(1<<62, `{"id":"a"}`), "100000 rows"},
		{listReply(maxPages+1, `{"id":"a"}`), "5000 pages"},
		{listReply(1, `{"nic":[`+strings.Repeat("{},", maxObjects)+`{}]}`), "1000000 objects"},
	} {
		client, requests := answering(t, http.StatusOK, test.body)
		_, err := List[cloudstack.VirtualMachine](t.Context(), client, Command("listRows", nil), "row")
		require.ErrorContains(t, err, "longer than the limit of "+test.limit)
		assert.EqualValues(t, 1, requests.Load())
	}
	rows, err := listRows[struct{}](t, listReply(MaxRows, strings.Repeat("{},", MaxRows)))
	require.NoError(t, err)
	assert.Len(t, rows, MaxRows)
}

func TestEndlessPagesAreRefused(t *testing.T) {
	const pageSize = 20_000
	var pages atomic.Int32
	client := serve(t, http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		page := int(pages.Add(1))
		var rows strings.Builder
		for i := range pageSize {
			fmt.Fprintf(&rows, `{"id":"%d-%d"},`, page, i)
		}
		fmt.Fprint(out, listReply(page*pageSize+1, rows.String()))
	}), "the-key", "the-secret")
	_, err := List[object](t.Context(), client, Command("listRows", nil), "row")
	require.ErrorContains(t, err, "limit of 100000 rows")
	assert.EqualValues(t, MaxRows/pageSize, pages.Load())
}

func TestListOfLargeRowsIsRefused(t *testing.T) {
	read := listSize{bytes: maxListBytes}
	assert.ErrorContains(t, read.add([]json.RawMessage{[]byte("{}")}, 1, 1), "limit of 256 MiB")
}

func TestMistypedFieldFailsOnlyIfItIsUsed(t *testing.T) {
	instances, err := listRows[cloudstack.VirtualMachine](t, listReply(2, `{"diskioread":"n/a","vnfnics":[{"name":"e"}],
		"nic":[{"extradhcpoption":[{"code":1}],"ipaddress":"10.0.0.1"}],"name":"a"},{"name":"b"}`))
	require.NoError(t, err)
	assert.Equal(t, "a 10.0.0.1 b", instances[0].Name+" "+instances[0].Nic[0].Ipaddress+" "+instances[1].Name)

	const tagged = `"taggedresources":[{"tag":"a100","limit":8}]`
	accounts, err := listRows[cloudstack.Account](t, listReply(1, `{`+tagged+`,"name":"a"}`))
	require.NoError(t, err)
	assert.Equal(t, "a", accounts[0].Name)

	// Decoding reports only the first field that does not fit, which must not hide a later one.
	_, err = listRows[cloudstack.Account](t, listReply(1, `{`+tagged+`,"name":{}}`))
	require.ErrorContains(t, err, "Account.name")
	_, err = listRows[cloudstack.VirtualMachine](t, listReply(1, `{"nic":[{"extradhcpoption":[{}],"isdefault":"?"}]}`))
	require.ErrorContains(t, err, "isdefault")

	type extended struct {
		cloudstack.Account
		Quotas []struct{ Limit int } `json:"taggedresources"`
		Own    int                   `json:"own"`
	}
	rows, err := listRows[extended](t, listReply(1, `{`+tagged+`,"sentbytes":"n/a"}`))
	require.NoError(t, err)
	assert.Equal(t, 8, rows[0].Quotas[0].Limit)
	_, err = listRows[extended](t, listReply(1, `{"own":"n/a"}`))
	assert.ErrorContains(t, err, "own")
}

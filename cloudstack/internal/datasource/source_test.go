package datasource

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const nobodysID = "00000000-0000-4000-8000-000000000000"

func TestSourceFindsOneWithFewRequests(t *testing.T) {
	s, source := simulatedSearcher(t, 0), profileSource().Singular("")
	one, ten := s.addProfile("20f1", "gpu-1", "100"), s.addProfile("20f1", "gpu-10", "1000")
	dotted, dashed := s.addProfile("20f1", "a.b", "1"), s.addProfile("20f1", "a-b", "2")
	odd, slashed := s.addProfile("20f1", "A100 [40GB] (x)", "3"), s.addProfile("20f1", `c:\gpu`, "0")
	card := "gpucardid=" + one.CardID
	for name, test := range map[string]struct {
		query query
		want  *profileRow
		asked []string
	}{
		"a plain name":                  {query{"name": "gpu-1"}, one, []string{"name=gpu-1"}},
		"a plain name is no pattern":    {query{"name": odd.Name}, odd, []string{"name=" + odd.Name}},
		"a plain ID":                    {query{"id": ten.ID}, ten, []string{"id=" + ten.ID}},
		"a plain number":                {query{"video_ram": 100}, one, []string{""}},
		"a plain zero":                  {query{"video_ram": 0}, slashed, []string{""}},
		"the exact match wins":          {where("name", "gpu-1"), one, []string{"name=gpu-1"}},
		"the exact number wins":         {where("video_ram", "100"), one, []string{""}},
		"a dot that was meant as one":   {where("name", "a.b"), dotted, []string{"name=a.b"}},
		"the same with anchors":         {where("name", "^a.b$"), dotted, []string{"name=a.b"}},
		"a pattern that matches itself": {where("name", "gpu-10.*"), ten, []string{""}},
		"a part of a name":              {where("name", "u-10"), ten, []string{"name=u-10", ""}},
		"an anchored literal":           {where("name", "^gpu-10$"), ten, []string{"name=gpu-10"}},
		"an escaped literal":            {where("name", `^A100 \[40GB\] \(x\)$`), odd, []string{"name=" + odd.Name}},
		"a backslash stays here":        {query{"name": slashed.Name}, slashed, []string{""}},
		"a true pattern":                {where("name", "^a[^.]b$"), dashed, []string{""}},
		"any letter case":               {where("name", "(?i)^GPU-1$"), one, []string{""}},
		"a whole UUID": {where("gpu_card_id", one.CardID, "name", "-10"), ten,
			[]string{card + " name=-10", card}},
		"a part of a UUID":            {where("id", one.ID[:13]), one, []string{""}},
		"no underscores":              {where("GpuCardId", one.CardID, "videoram", "^2$"), dashed, []string{card}},
		"a field of the reply":        {where("gpu_card_name", "A100", "video_ram", "^3$"), odd, []string{""}},
		"two conditions on one field": {where("name", "gpu-1").and("name", "gpu-10"), ten, []string{"name=gpu-10"}},
		"the most recent": {where("name", "^gpu-").and("most_recent", true), ten,
			[]string{"name=gpu-", ""}},
	} {
		d, err := s.read(source, test.query)
		asked := s.asked()
		if assert.NoError(t, err, name) {
			assert.Equal(t, test.want.ID, d.Id(), name)
			assert.Equal(t, test.want.VideoRAM, d.Get("video_ram"), name)
			assert.Equal(t, test.asked, asked, name)
		}
	}
}

func TestSourceReadsEveryPage(t *testing.T) {
	s := simulatedSearcher(t, 2)
	last := s.addProfile("20f1", "a-last", "30000")
	d, err := s.read(profileSource().Singular(""), where("large", "true", "name", "^[^p]"))
	require.NoError(t, err)
	assert.Equal(t, last.ID, d.Id())
	assert.Equal(t, []string{"", "page=2", "page=3", "page=4"}, s.asked())

	d, err = s.read(profileSource().Plural("rows", ""), where("max_heads", "^[24]$"))
	require.NoError(t, err)
	assert.Equal(t, []any{2, "sim-4q", "sim-8q"}, []any{d.Get("rows.#"), d.Get("rows.0.name"), d.Get("rows.1.name")})
}

func TestSourceExplainsFailures(t *testing.T) {
	s, source := simulatedSearcher(t, 0), profileSource().Singular("")
	odd := s.addProfile("20f1", "A100 (40GB)", "3")
	for _, test := range []struct {
		query    query
		requests int
		want     string
	}{
		{where("colour", "red"), 0,
			`invalid: filter.name "colour" is not the name of a field. ` +
				`Use one of: gpu_card_id, id, large, name, video_ram, gpucardname, maxheads`},
		{where("name", "a[b"), 0,
			`invalid: filter.value is not a regular expression \(.*\). To match that text, write "a\\\\\[b"`},
		{where("name", strings.Repeat("a", 4097)), 0, `invalid: filter.value has 4097 bytes, and the limit is 4096`},
		{query{"id": "sim-4q"}, 0, `invalid: id must be a UUID, not "sim-4q". To search by name, use name`},
		{query{"gpu_card_id": "A100"}, 0, `invalid: gpu_card_id must be a UUID, not "A100". Look the card up`},
		{query{"name": ""}, 0, `name is empty`},
		{query{"name": "passthrough"}, 1, `found 3 matches for the vGPU profile with name = "passthrough": ` +
			`"passthrough" of Simulator Graphics Card Basic \(.*\)\. ` +
			`They differ in gpu_card_id, large, video_ram\. Add .*most_recent`},
		{query{}, 1, `found 7 matches for the vGPU profile: `},
		{query{"name": "sim-4g"}, 2,
			`found no vGPU profile with name = "sim-4g". The most similar ones are "sim-4q" of .*\)$`},
		{query{"name": "SIM-4Q "}, 2,
			`The most similar ones are "sim-4q" .*Capital letters and spaces must match too$`},
		{query{"video_ram": 4097}, 1, `The most similar ones are "sim-4q" of [^,]* \[video_ram "4096"\], `},
		{where("name", odd.Name), 1, `To match that text, write "A100 \\\\\(40GB\\\\\)"$`},
		{query{"id": nobodysID}, 2, `found no vGPU profile with id = "` + nobodysID + `". The most similar ones are`},
	} {
		_, err := s.read(source, test.query)
		if assert.Error(t, err, test.want) {
			assert.Regexp(t, test.want, err.Error())
		}
		assert.Len(t, s.asked(), test.requests, test.want)
	}
	d, err := s.read(profileSource().Plural("rows", ""), query{"gpu_card_id": nobodysID})
	require.NoError(t, err)
	assert.Empty(t, d.Get("ids"))
}

// The oracle knows nothing of narrowing: it runs each expression over every row.
func TestSourceResultDoesNotDependOnWhereItWasFiltered(t *testing.T) {
	s, random := simulatedSearcher(t, 7), rand.New(rand.NewPCG(4, 21)) //nolint:gosec // Seeded on purpose.
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for _, names := range [][]string{
		{"5678", "g", "g1", "g10", "g.1", "G-1"}, {"89ab", "G", "g1", "g-1", "g%", "g 1"},
		{"20f1", "g1", "g10", "[g]", `g\1`, "é"},
	} {
		for _, name := range names[1:] {
			s.addProfile(names[0], name, pick("1", "10", "100"))
		}
	}
	rows, err := profileRows.List(t.Context(), s.client, nil)
	require.NoError(t, err)
	field := func(row *profileRow, name string) string {
		return map[string]string{
			"id": row.ID, "name": row.Name, "gpu_card_id": row.CardID, "video_ram": strconv.Itoa(row.VideoRAM),
		}[name]
	}
	singular, plural := profileSource().Singular(""), profileSource().Plural("rows", "")
	outcomes := map[int]int{}
	for range 400 {
		exact, conditions := map[string]int{}, map[[2]string]bool{}
		matches, model := slices.Clone(rows), rows[random.IntN(len(rows))]
		var pairs []string
		for range 1 + random.IntN(3) {
			if random.IntN(4) == 0 {
				model = rows[random.IntN(len(rows))]
			}
			name := pick("name", "name", "name", "gpu_card_id", "video_ram", "id")
			text := field(model, name)
			text = pick(text, text, text, strings.ToUpper(text), string([]rune(text)[:1]))
			expression := pick("", "^") + regexp.QuoteMeta(text) + pick("", "$")
			if conditions[[2]string{name, expression}] {
				continue
			}
			conditions[[2]string{name, expression}], pairs = true, append(pairs, name, expression)
			pattern := regexp.MustCompile(expression)
			matches = slices.DeleteFunc(matches,
				func(row *profileRow) bool { return !pattern.MatchString(field(row, name)) })
			for _, row := range matches {
				if field(row, name) == text {
					exact[row.ID]++
				}
			}
		}
		ids, winners, most := []string{}, []string{}, 0
		for _, row := range matches {
			ids, most = append(ids, row.ID), max(most, exact[row.ID])
		}
		for _, id := range ids {
			if exact[id] == most {
				winners = append(winners, id)
			}
		}
		listed, err := s.read(plural, where(pairs...))
		require.NoError(t, err, pairs)
		require.ElementsMatch(t, ids, tf.Strings(listed, "ids"), pairs)

		outcomes[min(len(winners), 2)]++
		switch found, err := s.read(singular, where(pairs...)); len(winners) {
		case 0:
			require.ErrorContains(t, err, "found no", pairs)
		case 1:
			require.NoError(t, err, pairs)
			require.Equal(t, winners[0], found.Id(), pairs)
		default:
			require.ErrorContains(t, err, fmt.Sprintf("found %d matches", len(winners)), pairs)
		}
	}
	assert.Greater(t, min(outcomes[0], outcomes[1], outcomes[2]), 40, "none, one and several must all be tried")
}

type imageRow struct {
	ID       string            `json:"id"`
	Name     string            `json:"name"`
	Zone     string            `json:"zonename"`
	Created  string            `json:"created"`
	Size     float64           `json:"size"`
	Password string            `json:"password"`
	Details  map[string]string `json:"details"`
}

// imageSearcher serves fixed rows, and refuses any arch as the server does a value outside an enumeration.
func imageSearcher(t testing.TB, rows []imageRow) (searcher, Source[imageRow]) {
	t.Helper()
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := query{"count": len(rows), "image": rows}
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("arch") != "" {
			w.WriteHeader(api.CodeInvalid)
			reply = query{"errorcode": api.CodeInvalid, "errortext": "Unsupported arch type"}
		}
		assert.NoError(t, json.NewEncoder(w).Encode(query{"listimagesresponse": reply}))
	})
	return searcherOn(t, handler, "key", "secret"), Source[imageRow]{
		Kind: api.ListerOf[imageRow](api.Kind{Noun: "image", Command: "listImages", Key: "image"}),
		Attributes: tf.Schema{
			"name": {Type: schema.TypeString}, "arch": {Type: schema.TypeString},
			"disk": {
				Type: schema.TypeList, Elem: &schema.Resource{Schema: tf.Schema{"size_gb": {Type: schema.TypeInt}}},
			},
		},
		Keys: map[string]string{"arch": "arch"},
		Flatten: func(i *imageRow) tf.Values {
			return tf.Values{
				"id": i.ID, "name": i.Name, "arch": "x86_64", "disk": []tf.Values{{"size_gb": int(i.Size / 1e9)}},
			}
		},
	}
}

func TestSourceOnAwkwardLists(t *testing.T) {
	s, source := imageSearcher(t, []imageRow{
		{ID: "new", Name: "b", Zone: "east", Created: "2026-10-25T02:10:00+0100", Size: 2e9, Password: "hunter2"},
		{ID: "new", Name: "b", Zone: "west", Created: "2026-10-25T02:10:00+0100", Size: 2e9},
		{
			ID: "old", Name: "a", Zone: "east", Created: "2026-10-25T02:50:00+0200",
			Details: map[string]string{"uefi": "on"},
		},
	})
	for name, test := range map[string]struct {
		query query
		want  string
	}{
		"rows of one object are one match": {where("name", "b"), "new"},
		"its second row matches":           {where("zone_name", "west"), "new"},
		"dates with different offsets":     {query{"most_recent": true}, "new"},
		"a large number":                   {where("size", "^2000000000$"), "new"},
		"an attribute of a block":          {where("disk.size_gb", "^2$"), "new"},
		"an entry of a map":                {where("details", "^uefi=on$"), "old"},
		"a value that the server refuses":  {where("arch", "x86", "name", "a"), "old"},
	} {
		if d, err := s.read(source.Singular(""), test.query); assert.NoError(t, err, name) {
			assert.Equal(t, test.want, d.Id(), name)
		}
	}
	d, err := s.read(source.Plural("images", ""), query{})
	require.NoError(t, err)
	assert.Equal(t, []string{"old", "new"}, tf.Strings(d, "ids"))

	_, err = s.read(source.Singular(""), where("password", "^hunter$"))
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hunter2")
}

// Whatever the expression, a singular source finds a row only if the expression matches it.
func FuzzSourceFilter(f *testing.F) {
	for _, seed := range []string{"a.b", `^a\.b$`, "^$", "$^", "a|b", "(?i)A", `\Qa.b\E`, "[.]", `\\.`, "a{2}"} {
		f.Add(seed, "a.b")
	}
	f.Fuzz(func(t *testing.T, expression, name string) {
		pattern, err := regexp.Compile(expression)
		if err != nil || expression == "" || len(expression) > 4096 || !utf8.ValidString(name) ||
			cty.NormalizeString(expression) != expression {
			t.Skip()
		}
		s, source := imageSearcher(t, []imageRow{{ID: "only", Name: name}})
		_, err = s.read(source.Singular(""), where("name", expression))
		assert.Equal(t, pattern.MatchString(name), err == nil, err)
	})
}

func BenchmarkSourceSearch(b *testing.B) {
	for _, count := range []int{1000, 10000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			rows := make([]imageRow, count)
			for i := range rows {
				rows[i] = imageRow{ID: strconv.Itoa(i), Name: fmt.Sprintf("image-%d", i)}
			}
			s, source := imageSearcher(b, rows)
			for b.Loop() {
				_, err := s.read(source.Singular(""), where("name", `^[a-z]+-7$`))
				require.NoError(b, err)
			}
		})
	}
}

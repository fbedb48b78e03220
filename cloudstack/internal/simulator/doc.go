// Package simulator is a stateful model of the CloudStack management API, quirks included, for tests and the demo.
// Conversations recorded from a real server, in testdata/transcripts, hold it to the original.
//
// # Adding a family
//
// Declare a [family] in a file of its own and add one line to families.go. Besides commands, it can bring settings, a
// starting inventory, and hooks for resource limits, clean-up and tags. configurations.go is a small example.
//
//	var widgetFamily = family{commands: []command{syncCommand("listWidgets", anyone, listWidgets)}}
//
//	type widget struct {
//		record // id, row number, created, and removed for a soft delete
//		owner  // its account or project
//		name string
//	}
//
//	func listWidgets(c *call, p struct {
//		scopeParams
//		ID   *widget // an ID parameter arrives as its row; see bind for all types and tags
//		Name *string
//	}) (reply, error) {
//		visible, err := c.scope(p.scopeParams, p.ID != nil)
//		if err != nil {
//			return reply{}, err
//		}
//		rows := narrow(c, p.ID, func(w *widget) bool { return visible(w.account) && nameIs(p.Name, w.name) })
//		return page(c, "widget", rows, c.widgetReply), nil
//	}
//
// Tables need no declaration: see [insert], [where], [first], [find] and [erase]. Asynchronous commands use [jobCommand],
// or [asyncCommand] when they have a first phase. Answer with [one], [page] or [success], and refuse with [invalid],
// [internal], [denied] or [failure]. Handlers, jobs and hooks run one at a time, under the server's lock. Read the time
// from [Server.now] and delay work with [Server.after]. Every file in testdata/transcripts is replayed by TestTranscripts.
package simulator

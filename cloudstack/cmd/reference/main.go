// Command reference writes the manual's page for each type of the provider, from its schema and its example.
// Run it in the top directory, through make docs.
package main

import (
	"cmp"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func main() {
	if err := writePages("website"); err != nil {
		log.Fatal(err)
	}
}

// A section is the pages of the manual for one sort of type.
type section struct{ title, pages, examples, exampleFile string }

var (
	resources  = section{"Resource", "r", "resources", "resource.tf"}
	sources    = section{"Data Source", "d", "data-sources", "data-source.tf"}
	ephemerals = section{"Ephemeral Resource", "ephemeral-resources", "ephemeral-resources", "ephemeral-resource.tf"}
	// The examples of list blocks follow from their arguments.
	lists = section{title: "List Resource", pages: "list-resources"}
)

func writePages(website string) error {
	layout, err := template.ParseFiles(filepath.Join(website, "reference.md.tmpl"))
	if err != nil {
		return err
	}
	for _, group := range cloudstack.Groups() {
		for s, pages := range pagesOf(group) {
			for _, p := range pages {
				if err := s.write(website, layout, p); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func pagesOf(group cloudstack.Group) map[section][]page {
	pages := map[section][]page{}
	for name, built := range group.Resources {
		p := newPage(name, resources.title, group.Subcategory, built)
		p.Identity, p.Unlisted = cmp.Or(tf.Describe(built).Identity, "id"), tf.Describe(built).List.Unlisted
		pages[resources] = append(pages[resources], p)
		if p.Unlisted == "" {
			pages[lists] = append(pages[lists], newListPage(name, group.Subcategory, built))
		}
	}
	for name, built := range group.Sources {
		pages[sources] = append(pages[sources], newPage(name, sources.title, group.Subcategory, built))
	}
	for name, built := range cloudstack.EphemeralTypes() {
		if group.Resources[name] != nil || group.Sources[name] != nil {
			p := newPage(name, ephemerals.title, group.Subcategory, built)
			p.Description += "\n\nIt needs Terraform 1.10 or OpenTofu 1.11, or a later release."
			pages[ephemerals] = append(pages[ephemerals], p)
		}
	}
	return pages
}

func (s section) write(website string, layout *template.Template, p page) (err error) {
	examples := filepath.Join(website, "examples", s.examples, p.Name)
	if s != lists {
		if p.Example, err = readText(examples, s.exampleFile); err != nil {
			return err
		}
	}
	if s == resources {
		if p.Import, err = readText(examples, "import.sh"); err != nil {
			return err
		}
	}
	var text strings.Builder
	if err := layout.Execute(&text, p); err != nil {
		return err
	}
	dir := filepath.Join(website, "docs", s.pages)
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, p.ShortName()+".md"), []byte(text.String()), 0o600)
}

func readText(dir, name string) (string, error) {
	content, err := os.ReadFile(filepath.Join(dir, name))
	return strings.TrimSpace(string(content)), err
}

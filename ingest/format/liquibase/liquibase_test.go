package liquibase

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"bizguard/ingest/format/sql"
)

var sameChangelog = map[string]string{
	"log.xml": `<?xml version="1.1" encoding="ISO-8859-1"?>
<databaseChangeLog xmlns="http://www.liquibase.org/xml/ns/dbchangelog">
  <property name="text" value="VARCHAR(20)"/>
  <changeSet id="1" author="shop">
    <comment>first</comment>
    <createTable tableName="Coupon">
      <column name="code" type="${text}"><constraints nullable="false" unique="true"/></column>
      <column name="uses" type="INTEGER" defaultValueNumeric="0"/>
    </createTable>
    <renameColumn tableName="coupon" oldColumnName="uses" newColumnName="used"/>
    <sql>alter table coupon drop column used</sql>
    <rollback><dropTable tableName="coupon"/></rollback>
  </changeSet>
</databaseChangeLog>`,
	"log.yaml": `databaseChangeLog:
  - changeSet:
      id: 1
      author: shop
      comment: first
      changes:
        - createTable:
            tableName: Coupon
            columns:
              - column: {name: code, type: varchar(20), constraints: {nullable: false, unique: true}}
              - column: {name: uses, type: int, defaultValueNumeric: 0}
        - renameColumn: {tableName: coupon, oldColumnName: uses, newColumnName: used}
        - sql:
            sql: alter table coupon drop column used
      rollback:
        - dropTable: {tableName: coupon}
`,
	"log.sql": `-- liquibase formatted sql

-- changeset shop:1
--comment: first
create table coupon (code varchar(20) not null unique, uses int default 0);
alter table coupon rename column uses to used;
alter table coupon drop column used;
--rollback drop table coupon;
`,
}

func mustRead(t *testing.T, file, text string) []Entry {
	t.Helper()
	if !wants(file) || !claims(file, []byte(text)) {
		t.Fatalf("%s is not claimed", file)
	}
	document, problems := read(file, []byte(text))
	if problems != nil {
		t.Fatal(problems)
	}
	return document.(*Changelog).Entries
}

func TestEveryFormatGivesTheSameOperations(t *testing.T) {
	want := []Entry{{ID: "shop:1", Operations: []sql.Operation{
		{Kind: sql.CreateTable, Table: "coupon", Keys: []sql.Key{{Columns: []string{"code"}}},
			Columns: []sql.Column{{Name: "code", Type: "varchar(20)", NotNull: true}, {Name: "uses", Type: "int", Default: "0"}}},
		{Kind: sql.RenameColumn, Table: "coupon", Name: "uses", NewName: "used"},
		{Kind: sql.DropColumn, Table: "coupon", Name: "used"},
	}}}
	ignored := cmp.Options{cmpopts.IgnoreFields(Entry{}, "Line", "Checksum"), cmpopts.IgnoreFields(sql.Operation{}, "Line"),
		cmpopts.IgnoreFields(sql.Column{}, "Line"), cmpopts.IgnoreFields(sql.Key{}, "Line")}
	lastLine := map[string]int{"log.xml": 11, "log.yaml": 14, "log.sql": 7}
	for file, text := range sameChangelog {
		got := mustRead(t, file, text)
		if diff := cmp.Diff(want, got, ignored); diff != "" {
			t.Fatalf("%s: %s", file, diff)
		}
		if line := got[0].Operations[2].Line; line != lastLine[file] {
			t.Errorf("%s: the last operation is on line %d", file, line)
		}
	}
}

func TestChecksumCoversOnlyTheChanges(t *testing.T) {
	for file, text := range sameChangelog {
		sum := func(old, replacement string) string {
			return mustRead(t, file, strings.ReplaceAll(text, old, replacement))[0].Checksum
		}
		base := sum("", "")
		if sum("first", "other") != base || sum("\n", "\r\n\r\n") != base || sum("drop column", "drop   column") != base {
			t.Errorf("%s: layout or a comment changes the checksum", file)
		}
		if sum("uses", "count") == base {
			t.Errorf("%s: a change leaves the checksum alone", file)
		}
	}
}

func TestAFaultKeepsWhatCameBefore(t *testing.T) {
	document, problems := read("log.xml", []byte("<databaseChangeLog><includeAll path='db/parts'/>\n<changeSet id=1>"))
	entries := document.(*Changelog).Entries
	if len(problems) != 1 || problems[0].Line != 2 || len(entries) != 1 || !entries[0].Includes[0].Folder {
		t.Errorf("got %+v and %v", entries, problems)
	}
}

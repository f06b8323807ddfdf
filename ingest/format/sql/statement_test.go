package sql

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// summary prints a statement as "verb tables | columns | conditions". A written column ends in "=".
func summary(s Statement) string {
	var tables, columns, conditions []string
	for _, table := range s.Tables {
		tables = append(tables, string(table.Verb)+" "+table.Name)
	}
	for _, column := range s.Columns {
		text := strings.Join(column.Tables, "/") + "." + column.Name
		if column.Written {
			text += "="
		}
		columns = append(columns, text)
	}
	for _, condition := range s.Conditions {
		if condition.Optional {
			condition.Text = "[" + condition.Text + "]"
		}
		conditions = append(conditions, condition.Text)
	}
	slices.Sort(tables)
	slices.Sort(columns)
	text := fmt.Sprintf("%s | %s | %s", strings.Join(tables, ", "), strings.Join(columns, " "), strings.Join(conditions, "; "))
	if s.ForUpdate {
		text += " | locks"
	}
	if s.Incomplete {
		text += " | incomplete"
	}
	return text
}

var statements = [][2]string{
	{"UPDATE coupon c SET c.status = ? WHERE 0 != c.stock AND (c.id = :id)",
		"update coupon | coupon.id coupon.status= coupon.stock | stock <> 0; id = ?"},
	{"select * from `Order` where status = 'a;b' for update", "select order | order.* order.status | status = 'a;b' | locks"},
	{"select o.id, count(*) n, sum(l.qty * price) as total from shop.orders o left outer join line l on l.order_id = o.id group by o.id order by total desc, n limit 5",
		"select line, select orders | line.order_id line.qty orders.id orders/line.price | "},
	{"insert into t (a, b) values (?, now())", "insert t | t.a= t.b= | "},
	{"insert into t values (1, 2)", "insert t | t.*= | "},
	{"insert into t(a) select x from u where y = 1", "insert t, select u | t.a= u.x u.y | "},
	{"insert into t (a) values (1) on duplicate key update n = n + 1", "save t | t.a= t.n t.n= | "},
	{"insert into t (a) values (1) on conflict (a) do update set n = excluded.n", "save t | t.a= t.n= | "},
	{"insert into t (a) values (1) on conflict do nothing", "insert t | t.a= | "},
	{"replace into t set a = 1", "save t | t.a= | "},
	{"merge into t using u on t.id = u.id when matched then update set a = u.a when not matched then insert (b) values (1)",
		"save t, select u | t.a= t.b= t.id u.a u.id | "},
	{"delete from t where id in (select t_id from u where gone)", "delete t, select u | t.id u.gone u.t_id | id in (select t_id from u where gone)"},
	{"delete b from a join b on b.a = a.id where a.x = 1", "delete b, select a | a.id a.x b.a | x = 1"},
	{"delete from a using b where a.id = b.id", "delete a, select b | a.id b.id | id = id"},
	{"truncate table a", "delete a |  | "},
	{"update a join b on a.id = b.id set b.n = 0", "select a, update b | a.id b.id b.n= | "},
	{"update a set n = b.n from b where b.id = ?", "select b, update a | a.n= b.id b.n | id = ?"},
	{"with recent as (select id from a) select r.id from recent r union all select k from b", "select a, select b | a.id b.k | "},
	{"select x.n from (select n from a) x", "select a | a.n | "},
	{"select extract(year from made), cast(n as signed), m::text from a where d > date '2020-01-01' - interval 1 day",
		"select a | a.d a.m a.made a.n | d > date '2020-01-01' - interval 1 day"},
	{"select case when a = 1 and b = 2 then c else 0 end label from t where 1 = 1", "select t | t.a t.b t.c | "},
	{"select 1 from dual", " |  | "},
	{"select " + Hole + " where a = 1", " |  | a = 1 | incomplete"},
	{"select a from log_" + Hole + " where b = '" + Hole + "'", " |  | b = ? | incomplete"},
	{"update t set a = #{a,jdbcType=INT} where id = #{id} " + BeginOptional + "and v = ${v}" + EndOptional + " and k = 1",
		"update t | t.a= t.id t.k t.v | id = ?; [v = ?]; k = 1"},
}

func TestStatements(t *testing.T) {
	for _, c := range statements {
		if got := summary(ParseStatements(c[0], 1)[0]); got != c[1] {
			t.Errorf("%q\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestJPQL(t *testing.T) {
	for _, c := range [][2]string{
		{"select o from Order o join fetch o.lines l where l.unitPrice > ?1 and o.state = com.shop.State.PAID",
			"select Order | Order.* Order.com.shop.State.PAID Order.lines Order.lines.unitPrice Order.state | lines.unitPrice > ?; state = PAID"},
		{"update Wallet w set w.balance = w.balance - :n where w.balance >= :#{#p.n}", "update Wallet | Wallet.balance Wallet.balance= | balance >= ?"},
		{"select new com.shop.Row(g.name, count(g)) from Group g group by g.name", "select Group | Group.name | "},
		{"from User where userName = :n", "select User | User.userName | userName = ?"},
		{"delete from Order o where o.id in :ids", "delete Order | Order.id | id in (?)"},
	} {
		if got := summary(ParseJPQL(c[0], 1)); got != c[1] {
			t.Errorf("%q\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestConditionsHaveOneForm(t *testing.T) {
	for want, spellings := range map[string][]string{
		"stock >= ?":               {"STOCK>=?", ":n <= s.stock", "((`stock` >= #{n}))", "not stock < $1", "1=1 and stock >= ?"},
		"a = 1 or b = 2 and c = 3": {"c = 3 and b = 2 or a = 1", "(a = 1 OR (b = 2 AND c = 3))"},
		"k in (1, 2)":              {"k in (2,1)", "not (k not in (1, 2))"},
		"k in (?)":                 {"k in (?, ?, ?)", "k in :ks"},
		"n >= 1; n <= 5":           {"n between 1 and 5", "n >= 1 && 5 >= n"},
		"gone is not null":         {"gone IS NOT NULL", "not gone is null"},
		"":                         {"a = 1 or 1 = 1", "true", "id = id"},
	} {
		for _, spelling := range spellings {
			var texts []string
			for _, c := range ParseConditions(spelling, 1) {
				texts = append(texts, c.Text)
			}
			if got := strings.Join(texts, "; "); got != want {
				t.Errorf("%q gives %q, want %q", spelling, got, want)
			}
		}
	}
}

func TestConditionsKnowTheirLines(t *testing.T) {
	got := ParseStatements("delete from t\nwhere a = :x"+AtLine(40)+"and b = 2", 7)[0].Conditions
	if got[0].Line != 8 || got[1].Line != 40 || got[0].Parameters[0] != "x" {
		t.Errorf("got %+v", got)
	}
}

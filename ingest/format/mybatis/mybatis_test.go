package mybatis

import (
	"fmt"
	"strings"
	"testing"

	"bizguard/ingest/format/sql"
)

const stockMapper = `<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "http://mybatis.org/dtd/mybatis-3-mapper.dtd">
<mapper namespace="shop.StockMapper">
  <resultMap id="row" type="shop.Stock"><id column="ID" property="id"/>
    <collection property="moves" ofType="shop.Move"><result column="qty" property="quantity"/></collection>
  </resultMap>
  <sql id="enough">and ${alias}.units <![CDATA[ >= ]]> #{n}</sql>
  <update id="take">
    update stock s
    <set><if test="n != null">units = units - #{n},</if></set>
    <where>
      <if test="shop != null">and shop_id = #{shop}</if>
      and id in <foreach collection="ids" item="i" open="(" separator="," close=")">#{i}</foreach>
      <include refid="enough"><property name="alias" value="s"/></include>
      <include refid="shop.Common.alive"/>
    </where>
  </update>
  <insert id="add">
    <selectKey keyProperty="id">select last_insert_id()</selectKey>
    insert into stock <trim prefix="(" suffix=")"><if test="a">units,</if><if test="b">shop_id,</if></trim> values (1)
  </insert>
  <sql id="loop"><include refid="loop"/><include refid="loop"/></sql>
  <select id="broken">select * from <include refid="loop"/></select>
</mapper>`

func parse(text string) *Mapper {
	document, _ := read("m.xml", []byte(text))
	return document.(*Mapper)
}

func describe(text string) string {
	var parts []string
	for _, s := range sql.ParseStatements(text, 1) {
		parts = append(parts, fmt.Sprint(s.Verb, " ", s.Incomplete))
		for _, column := range s.Columns {
			if column.Written {
				parts = append(parts, column.Name+"=")
			}
		}
		for _, c := range s.Conditions {
			parts = append(parts, fmt.Sprint(c.Text, " ", c.Optional, "@", c.Line))
		}
	}
	return strings.Join(parts, "; ")
}

func TestStatements(t *testing.T) {
	mapper := parse(stockMapper)
	common := parse("<mapper namespace='shop.Common'><sql id='alive'>\n\nand deleted = 0</sql></mapper>")
	for i, want := range []string{
		"update false; units=; shop_id = ? true@11; id in (?) false@12; units >= ? false@6; deleted = 0 false@14",
		"insert false; units=; shop_id=",
		"select true",
	} {
		if got := describe(mapper.Expand(mapper.Statements[i].SQL, func(string) *Mapper { return common })); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if got, want := fmt.Sprint(mapper.ResultMaps), "[{row.moves shop.Move  [{quantity qty 4}]} {row shop.Stock  [{id id 3}]}]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestScriptOfAnAnnotation(t *testing.T) {
	script := ParseScript("<script>delete from t where a &lt; 1\n<if test='b'>and b = "+sql.Hole+"</if></script>", 30)
	if got, want := describe(new(Mapper).Expand(script, nil)), "delete false; a < 1 false@30; b = ? true@31"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOnlyMappersAreClaimed(t *testing.T) {
	if !Reader.Claims("", []byte(stockMapper)) || Reader.Claims("", []byte("<configuration><mappers><mapper resource='a'/></mappers></configuration>")) {
		t.Error("a mapper is not told from a configuration")
	}
}

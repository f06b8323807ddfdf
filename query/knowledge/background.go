package knowledge

import (
	"strings"
	"sync"

	"bizguard/query/knowledge/vectors"
)

// unrelated sounds like a team's notes and answers nobody's question. It shows what a model makes of texts that have
// nothing in common. The corpus cannot: it may be five notes on one subject.
const unrelated = `Meeting notes: Next steps|We went through the open points and agreed to continue next week. Nothing was decided.
Glossary: Purpose|This page collects terms that we use. Add to it when you meet one that is missing.
Garden: Watering|Seedlings need water in the morning. Do not let the soil dry out, and move the pots into the shade.
Telescope: Alignment|The mirror is adjusted with three screws. Check it against a bright star before each observation.
Compiler: Register allocation|Live ranges are coloured greedily. When none is free, the longest is spilled to the stack.
Style guide: Headings|Write headings in sentence case, and keep paragraphs short. Prefer a table to a long list.
Renderer: Shadows|Each light draws a depth map first. A small bias avoids stripes on flat surfaces.
Museum: Opening|The east wing shows bronze figures from three centuries. Guided tours start in the hall.
Protokoll: Sonstiges|Die offenen Punkte wurden besprochen. Das Thema wird beim nächsten Termin fortgesetzt.
Einleitung: Zweck|Dieses Dokument beschreibt den Hintergrund. Es richtet sich an alle, die neu dazukommen.
Imkerei: Frühjahr|Sobald es warm wird, sehen wir die Völker durch und setzen den Honigraum auf.
Werkstatt: Hobeln|Das Holz wird in Faserrichtung bearbeitet. Stumpfe Eisen müssen vorher geschärft werden.
Editor: Tastenkürzel|Mit Strg und Leertaste öffnet sich die Vervollständigung. Die Belegung lässt sich anpassen.
Geologie: Schichten|Der Sandstein liegt über dem Schiefer und ist deutlich jünger.
Firmware: Sensoren|Der Messwert wird zehnmal gelesen und gemittelt, danach schläft der Baustein wieder.
Orchester: Probe|Die Streicher beginnen mit dem zweiten Satz, die Bläser kommen nach der Pause dazu.
会议纪要：其他事项|大家讨论了遗留问题，下次继续，暂时没有结论。
简介：目的|本文介绍相关背景，供新同学参考，如有遗漏请补充。
茶叶：采摘|春天只采一芽两叶，摊晾之后再杀青和揉捻。
书法：执笔|手腕要放松，先练横竖，再练撇捺。
地图渲染：瓦片|每一级把图像切成四块，只绘制屏幕内可见的部分。
候鸟：迁徙|每年秋天大雁沿着海岸向南飞，途中在湿地停留。
编译器：语法分析|解析器按优先级构造语法树，遇到无法识别的符号就跳过。
桥梁：养护|钢索每隔几年重新涂漆，伸缩缝需要定期清理。`

var background = sync.OnceValue(func() (passages []*Passage) {
	for line := range strings.SplitSeq(unrelated, "\n") {
		title, text, _ := strings.Cut(line, "|")
		passages = append(passages, &Passage{Document: &Document{Title: title}, section: section{text: text}, id: vectors.NewID(line, nil, nil)})
	}
	return passages
})

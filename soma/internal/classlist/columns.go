package classlist

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"
	"golang.org/x/text/unicode/norm"

	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/sheet"
	"github.com/rung-ladder/rung/soma/client"
)

// A use is what a column tells us.
type use string

const (
	login     use = "handle"
	id        use = "participant_id"
	email     use = "email"
	fullName  use = "name"
	firstName use = "first_name"
	lastName  use = "last_name"
	team      use = "team"
	teamSlug  use = "team_slug"
)

var uses = []use{login, id, email, fullName, firstName, lastName, team, teamSlug}

// headings lists those of each use as [fold] spells them, the surest first.
// A bare "id" is last, since platforms put their own row number under it.
var headings = map[use][]string{
	login: strings.Fields(`handle username login sisloginid loginid loginname userlogin netid uniqname githubusername githublogin
		benutzername anmeldename nomdutilisateur nombredeusuario usuario gebruikersnaam brukernavn anvandarnamn логин 用户名`),
	id: strings.Fields(`participantid studentid sisuserid studentnumber studentno studentidnumber idnumber orgdefinedid sisid sid
		matriculationnumber registrationnumber rollnumber rollno candidatenumber matrikelnummer matrikelnr idnummer studentnummer
		numeroetudiant numerodetudiant numerodidentification numerodeid matricula matricola 学号 學號 学籍番号 학번 userid identifier id`),
	email: strings.Fields(`email emailaddress studentemail mail emailadresse adressedecourriel adresseemail courriel
		direcciondecorreo correoelectronico correo epost почта адресэлектроннойпочты 邮箱 电子邮件 メールアドレス 이메일`),
	fullName: strings.Fields(`name displayname fullname studentname student participant firstnamelastname lastnamefirstname
		nom nombre nome naam navn namn фио 姓名 氏名 名前 이름 성명`),
	firstName: strings.Fields(`firstname givenname forename first vorname prenom voornaam fornavn fornamn имя 名`),
	lastName: strings.Fields(`lastname surname familyname last nachname nomdefamille apellido apellidos cognome sobrenome
		achternaam etternavn efternamn фамилия 姓`),
	team: strings.Fields(`team teamname teams group groupname groups projectgroup gruppe gruppen equipe groupe groupes equipo grupo grupos
		gruppo groep команда 队伍 小组 チーム 팀`),
	teamSlug: strings.Fields(`teamslug teamhandle`),
}

// fold keeps a heading's letters and digits, in lower case and without accents.
func fold(heading string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '\u3099' || r == '\u309a' || r == '\u0306' { // Those marks make other letters.
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(heading)))
}

// choices holds the heading that the sender named for a use. An empty one means no column.
type choices map[use]string

// parseChoices reads text such as "team=Section, participant_id=".
func parseChoices(text string) (choices, error) {
	chosen := choices{}
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		name, heading, paired := strings.Cut(pair, "=")
		u := use(strings.ToLower(strings.TrimSpace(name)))
		if !paired || !slices.Contains(uses, u) {
			return nil, fmt.Errorf("columns: %.40q is not USE=HEADING; the uses are %s", pair, strings.Trim(fmt.Sprint(uses), "[]"))
		}
		chosen[u] = strings.TrimSpace(heading)
	}
	return chosen, nil
}

// wanted returns the folded headings that a use may have, the surest first.
func (c choices) wanted(u use) []string {
	if heading, chosen := c[u]; chosen {
		return strings.Fields(fold(heading))
	}
	taken := foldAll(slices.Collect(maps.Values(c)))
	return slices.DeleteFunc(slices.Clone(headings[u]), func(known string) bool { return slices.Contains(taken, known) })
}

func foldAll(cells []string) []string {
	return lo.Map(cells, func(cell string, _ int) string { return fold(cell) })
}

// score says how much a row looks like headings. It is 0 if none of them says who someone is.
func (c choices) score(cells []string) int {
	folded, who, rest := foldAll(cells), 0, 0
	for _, u := range uses {
		switch {
		case !slices.ContainsFunc(c.wanted(u), func(heading string) bool { return slices.Contains(folded, heading) }):
		case u == team, u == teamSlug:
			rest++
		case u == login, u == email, u == id:
			who += 2
		default:
			who++
		}
	}
	if who == 0 {
		return 0
	}
	return who + rest
}

// columns holds the place, from 0, of each use that the file has.
type columns map[use]int

func cellAt(row sheet.Row, i int) string {
	if i >= len(row.Cells) {
		return ""
	}
	return naming.Line(row.Cells[i])
}

// filled reports for each column whether any row has something in it.
func filled(body []sheet.Row, width int) []bool {
	has := make([]bool, width)
	for _, row := range body {
		for i := range row.Cells {
			if i == len(has) {
				has = append(has, false)
			}
			has[i] = has[i] || cellAt(row, i) != ""
		}
	}
	return has
}

// pickColumns gives each use the column with its surest heading. An empty
// column is passed over, except that an empty one of teams says that there are none.
func pickColumns(headings sheet.Row, body []sheet.Row, chosen choices) (columns, error) {
	folded, has, picked := foldAll(headings.Cells), filled(body, len(headings.Cells)), columns{}
	for _, u := range uses {
		if heading := chosen[u]; heading != "" && !slices.Contains(folded, fold(heading)) {
			return nil, fmt.Errorf("no column is headed %.40q", heading)
		}
		for _, heading := range chosen.wanted(u) {
			var places []int
			for i := range folded {
				if folded[i] == heading && (has[i] || u == team) {
					places = append(places, i)
				}
			}
			if len(places) > 1 {
				return nil, fmt.Errorf("two columns are headed %.40q; delete or rename one", cellAt(headings, places[0]))
			}
			if len(places) == 1 {
				picked[u] = places[0]
				break
			}
		}
	}
	return picked, nil
}

func (c columns) has(wanted ...use) bool {
	return slices.ContainsFunc(wanted, func(u use) bool { _, has := c[u]; return has })
}

func (c columns) report(headings sheet.Row, body []sheet.Row) client.ListReport {
	report := client.ListReport{HeadingLine: headings.Line, Used: []client.UsedColumn{}, Ignored: []string{}}
	for i, hasValues := range filled(body, len(headings.Cells)) {
		heading, used := fmt.Sprintf("%.100s", cellAt(headings, i)), len(report.Used)
		for _, u := range uses {
			if place, has := c[u]; has && place == i {
				report.Used = append(report.Used, client.UsedColumn{Heading: heading, As: string(u)})
			}
		}
		switch {
		case len(report.Used) > used:
		case heading != "":
			report.Ignored = append(report.Ignored, heading)
		case hasValues:
			report.Ignored = append(report.Ignored, fmt.Sprintf("column %d, which has no heading", i+1))
		}
	}
	return report
}

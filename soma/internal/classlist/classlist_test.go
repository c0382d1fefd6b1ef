package classlist

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
)

func people(file []byte, opts client.ListOptions) string {
	list, err := Read(file, opts)
	if err != nil {
		return err.Error()
	}
	var rows []string
	for _, p := range list.People {
		rows = append(rows, strings.Join([]string{p.Login, p.ID, p.Name, p.Team}, "|"))
	}
	return strings.Join(rows, " ")
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	const want = "ann|007|Lee, Ann|Équipe ben|8||"
	for name, text := range map[string]string{
		"clean":          "handle,participant_id,name,team\nann,007,\"Lee, Ann\",Équipe\nben,8,,\n",
		"mark and CR":    "\ufeffhandle,participant_id,name,team\r\nann,007,\"Lee, Ann\",E\u0301quipe\rben,8,,",
		"semicolons":     "sep=;\nHandle;Participant ID;Name;Team\nann;007;Lee, Ann;Équipe\nben;8;;\n;;;\n",
		"tabs":           "\nteam\tusername\tstudent id\tfull name\nÉquipe\tann\t007\tLee, Ann\n\tben\t8\n",
		"bars":           "| Login | ID | Name | Group |\n|---|---|---|---|\n| ann | 007 | Lee, Ann | Équipe |\n| ben | 8 | | - |",
		"spaces":         "handle, id, name, team, E-mail,\n ann\u200b , 007, \"Lee,\u00a0 Ann\", Équipe, a@b.example,\n\nben,8\n",
		"titles":         "The \"big\" course; spring\nName,Algorithms\n\nhandle,id,name,team\nann,007,\"Lee, Ann\",Équipe\nben,8,,No group\nTotal,2,,",
		"two ids":        "ID,Student number,Login,Name,Team,Mark\n1,007,ann,\"Lee, Ann\",Équipe,A\n2,8,ben,#N/A,,B",
		"an empty id":    "SIS User ID,ID,Login,Name,Team\n,007,ann,\"Lee, Ann\",Équipe\n,8,ben,,",
		"kept as text":   ",OrgDefinedId,Username,Name,Team\n0,\"=\"\"007\"\"\",#ann,\"Lee, Ann\",Équipe\n1,8.0,@ben,,",
		"two pages":      "handle,id,name,team\nann,007,\"Lee, Ann\",Équipe\nhandle,id,name,team\nben,8,,\nben,8,,\n,,Page 2,",
		"German":         "Anmeldename;Matrikelnummer;Vorname;Name;Gruppe\nann;007;Lee,;Ann;Équipe\nben;8;;;",
		"a name, thrice": "login,id,first name,last name,name,team\nann,007,Ann,Lee,\"Lee, Ann\",Équipe\nben,8",
		"a cell's lines": "handle,id,name,team,notes\nann,007,\"Lee,\nAnn\",Équipe,\"a\nb\"\nben,8,,,5\" tall",
	} {
		if got := people([]byte(text), client.ListOptions{}); got != want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestListsWithoutHandles(t *testing.T) {
	for text, want := range map[string]string{
		"Email\nAnn Lee <ann@uni.example>":          "ann@uni.example|||",
		"Name\nZoë Example\n李 样本":                   "||Zoë Example| ||李 样本|",
		"Student ID\n007":                           "|007||",
		"Prénom,Nom,Courriel\nZoë,Null,z@x.example": "z@x.example||Zoë Null|",
		"学号,姓名,小组\n007,李样本,红队":                      "|007|李样本|红队",
	} {
		if got := people([]byte(text), client.ListOptions{}); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestExportsOfPlatforms(t *testing.T) {
	for name, want := range map[string]string{
		"gradebook.csv":    "zexample@uni.example|00123|Example, Zoë| lsample@uni.example|00456|样本, 李|",
		"participants.csv": "zexample@uni.example|00123|Zoë Example|Équipe Rouge lsample@uni.example|00456|李 样本|红队",
		"titled.csv":       "zexample|00123|Zoë Example| lsample|00456|李 样本|",
	} {
		file, err := os.ReadFile(testenv.Data(t, "rosters", name))
		if got := people(file, client.ListOptions{}); err != nil || got != want {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}
}

func TestTheReportAndTheChoiceOfColumns(t *testing.T) {
	file := []byte("Course\nStudent,ID,SIS User ID,Kennung,Section\nPoints Possible\nAnn,1,007,ann,A")
	for columns, want := range map[string]string{
		"": "Columns used: Student as name, SIS User ID as participant_id. Columns ignored: ID, Kennung, Section.",
		"handle=kennung, team=Section,participant_id=ID,name=": "Columns used: ID as participant_id, Kennung as handle, Section as team. Columns ignored: Student, SIS User ID.",
	} {
		list, err := Read(file, client.ListOptions{Columns: columns})
		if got := strings.Join(list.Report.Lines(), " "); err != nil || !strings.HasPrefix(got, want+" Line 3 (Points Possible) was skipped") {
			t.Errorf("%q: %s, %v", columns, got, err)
		}
	}
	for columns, want := range map[string]string{"team=Tutor": `no column is headed "Tutor"`, "tutor=Section": "is not USE=HEADING"} {
		if got := people(file, client.ListOptions{Columns: columns}); !strings.Contains(got, want) {
			t.Errorf("%q: %s", columns, got)
		}
	}
}

func TestTheSheetWithTheListIsFound(t *testing.T) {
	book := excelize.NewFile()
	for name, rows := range map[string][][]any{"Sheet1": {{"Read me"}}, "Class": {{"Login", "ID"}, {"ann", 7}}, "Staff": {{"Login"}, {"grace"}}} {
		_, _ = book.NewSheet(name)
		for i, row := range rows {
			if err := book.SetSheetRow(name, fmt.Sprint("B", i+3), &row); err != nil {
				t.Fatal(err)
			}
		}
	}
	file, err := book.WriteToBuffer()
	for name, want := range map[string]string{"": "ann|7||", "staff": "grace|||", "Other": `the file has no sheet "Other"`} {
		if got := people(file.Bytes(), client.ListOptions{Sheet: name}); err != nil || got != want {
			t.Errorf("%q: %s, %v", name, got, err)
		}
	}
}

func TestBadLists(t *testing.T) {
	var crowd strings.Builder
	for n := range maxPeople + 1 {
		fmt.Fprintln(&crowd, n)
	}
	for text, want := range map[string]string{
		"":                                  "the file is empty",
		"handle,name\n":                     "line 1: the file lists nobody",
		"\nann,Ann Lee\nben,Ben":            `line 2: no heading in "ann,Ann Lee"`,
		"team,Team,handle\na,b,ann":         `line 1: two columns are headed "team"`,
		"handle\nann\n\nANN":                `line 4: the login "ANN" is on line 2 too`,
		"handle,id\nann,1\nben,1":           `line 3: the participant_id "1" is on line 2 too`,
		"name\nAnn Lee\nAnn Lee":            `line 3: the name "Ann Lee" is on line 2 too`,
		"handle,name\nann,Lee, Ann":         "line 2: it has more cells than the 2 headings",
		"handle,name\nann,\"Ann\nben,Ben":   "line 2: a quote opens a cell",
		"handle,name\nann,\"Ann":            "line 2: a quote opens a cell",
		"handle,id\nann,2.02612E+11":        `line 2: a spreadsheet has rounded "2.02612E+11"`,
		"handle\nAnn Lee":                   `line 2: "Ann Lee": a login has no spaces`,
		"name\n" + strings.Repeat("名", 101): "is over 100 characters",
		"id\n" + crowd.String():             "line 5002: a file lists at most 5000 people",
	} {
		if got := people([]byte(text), client.ListOptions{}); !strings.Contains(got, want) {
			t.Errorf("%.40q: got %.200s, want %s", text, got, want)
		}
	}
}

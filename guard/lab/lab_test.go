package lab

import (
	"slices"
	"testing"

	"bizguard/guard/guardtest"
)

func TestControlsAndACommandThatGetsThrough(t *testing.T) {
	guardtest.Enter(t)
	report, err := Test(t.Context(), nil, upload+"@App.java $"+URLVariable)
	var got []string
	for _, trial := range report.Trials {
		got = append(got, trial.Protection)
	}
	if err != nil || report.Result != Pass || !slices.Equal(got, []string{NotApplicable, Prevented, Prevented, Prevented, NotPrevented}) {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestNoBaselineIsInconclusive(t *testing.T) {
	guardtest.Enter(t)
	if report, err := Test(t.Context(), []string{"clean"}, "true"); err != nil || report.Result != Inconclusive {
		t.Errorf("%+v, %v", report, err)
	}
}

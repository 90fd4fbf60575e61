import { useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import { qualityQuery } from "../api/queries";
import type { Quality } from "../api/types";
import { AreaSelect, areaSelectors } from "../lineage/AreaSelect";
import { useParameter } from "../text/paths";
import { PageHeader } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { Callouts, Failures } from "./findings";
import { PeriodChoice, usePeriod } from "./period";
import { Summary, Trends, WorstRules, WorstViews } from "./sections";

function Overview({ quality: { report, callouts, worst_rules } }: { quality: Quality }) {
  if (report.views.length === 0) {
    return (
      <Empty icon={ShieldCheck} title="Nothing was refreshed in this period">
        <p>Each refresh counts the rows that break a view's rules. Choose a longer period, or give a view a rule:</p>
        <pre>CONSTRAINT positive CHECK (total &gt; 0) ON MISMATCH DROP</pre>
      </Empty>
    );
  }
  return (
    <>
      <Summary summary={report.summary} />
      <Callouts callouts={callouts} />
      <Trends report={report} />
      <WorstRules rules={worst_rules} />
      <WorstViews report={report} />
      <Failures failures={report.failures} />
    </>
  );
}

export function QualityPage() {
  const [area, setArea] = useParameter("area");
  const quality = useQuery(qualityQuery(areaSelectors(area), usePeriod()));
  return (
    <div className="page">
      <PageHeader title="Quality" summary="What failed, and which rows the rules keep out">
        <AreaSelect area={area} onChange={setArea} />
        <PeriodChoice />
      </PageHeader>
      <Loaded query={quality}>{(data) => <Overview quality={data} />}</Loaded>
    </div>
  );
}

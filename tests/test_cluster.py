import pytest

from helpers import run_python

pytestmark = pytest.mark.classic


@pytest.mark.parametrize(
    "serializer", [pytest.param("JavaSerializer", marks=pytest.mark.slow), "KryoSerializer"]
)
def test_faults_and_a_new_session_change_no_result(serializer, tmp_path):
    code = "import runpy; runpy.run_path('cluster_faults.py', run_name='__main__')"
    assert "unchanged" in run_python(code, serializer, tmp_path)


@pytest.mark.slow
def test_state_larger_than_a_task_or_a_result_may_be():
    printed = run_python(
        """
        import sessions
        from sparkcat import FrequencyEncoder
        conf = sessions.TESTING | {
            "spark.driver.memory": "600m",
            "spark.driver.maxResultSize": "16m",
            # Takes the writer that relocates records.
            "spark.shuffle.sort.bypassMergeThreshold": "0",
            "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
            "spark.kryoserializer.buffer.max": "8",  # MiB
        }
        with sessions.session(conf=conf) as spark:
            rows = spark.range(0, 6_000_000, 1, 3).selectExpr("id % 5000000 * 1048576 as key")
            encoder = FrequencyEncoder(inputCol="key", handleInvalid="keep")
            try:
                encoder.fit(rows)
            except Exception as error:
                print(error)
            kept = encoder.setMinCount(2).fit(rows).mapping("key")
            totals = kept.selectExpr("count(*)", "sum(count)", "max(category) div 1048576")
            print(list(totals.first()))
            tracker = spark.sparkContext.statusTracker()
            jobs = map(tracker.getJobInfo, tracker.getJobIdsForGroup())
            stages = [stage for job in jobs for stage in job.stageIds]
            assert max(tracker.getStageInfo(stage).numTasks for stage in stages) < 100
        """
    )
    assert "'key' has 5000000 categories" in printed
    assert "[1000000, 2000000.0, 999999]" in printed


@pytest.mark.slow
def test_huge_keys_are_refused_before_they_fill_the_heap(tmp_path):
    printed = run_python(
        """
        import sys, sessions
        from sparkcat import FrequencyEncoder
        with sessions.session() as spark:
            rows = spark.range(0, 600, 1, 2).selectExpr("id", "lpad(id, 1000000, 'x') as key")
            rows.write.option("maxRecordsPerFile", 100).parquet(sys.argv[1])
            files = spark.read.parquet(sys.argv[1])
            some = files.where("id % 99 > 0")
            for frame, name in (rows, "key"), (files, "key"), (some, "key"), (some, "(key, id)"):
                try:
                    FrequencyEncoder(inputCol=name).fit(frame)
                except Exception as error:
                    print(error)
        """,
        tmp_path / "rows",
    )
    assert printed.count("more than maxModelBytes") == 4

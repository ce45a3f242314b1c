import pytest

from helpers import run_python

pytestmark = pytest.mark.classic


@pytest.mark.parametrize(
    "serializer", [pytest.param("JavaSerializer", marks=pytest.mark.slow), "KryoSerializer"]
)
def test_faults_and_a_new_session_change_no_result(serializer, tmp_path):
    code = "import runpy; runpy.run_path('cluster_faults.py', run_name='__main__')"
    assert "unchanged" in run_python(code, serializer, tmp_path)


def test_state_larger_than_a_task_or_a_result_may_be():
    printed = run_python(
        """
        import sessions
        from sparkcat import FrequencyEncoder
        conf = sessions.TESTING | {
            "spark.driver.memory": "600m",
            "spark.driver.maxResultSize": "16m",
            "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
            "spark.kryoserializer.buffer.max": "8m",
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
        """
    )
    assert "'key' has 5000000 categories" in printed
    assert "[1000000, 2000000.0, 999999]" in printed

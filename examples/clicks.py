"""A click-through model on made-up impressions: scale, hash, then logistic regression."""

from pyspark.ml import Pipeline
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.sql import SparkSession

from sparkcat import ColumnScaler, HashingEncoder

spark = SparkSession.builder.getOrCreate()

impressions = spark.range(0, 20_000, 1, 2).selectExpr(
    "concat('site', int(pow(500, rand(1)))) as site",
    "int(rand(2) * 4) as position",
    "if(rand(3) < 0.1, null, 300 + 50 * randn(4)) as width",
    "double(rand(5) < 0.4 * (hash(site) & 1) + 0.3 / (1 + position)) as label",
)
train, test = impressions.randomSplit([0.8, 0.2], seed=1)

pipeline = Pipeline(
    stages=[
        # The scaled column keeps its name, as the name is what gets hashed.
        ColumnScaler(inputCol="width", outputCol="width"),
        HashingEncoder(
            inputCols=["site", "position", "width"],
            categoricalCols=["position"],
            outputCol="features",
            numFeatures=4096,
        ),
        LogisticRegression(regParam=0.01, maxIter=10),
    ]
)
auc = BinaryClassificationEvaluator().evaluate(pipeline.fit(train).transform(test))
print(f"Held-out AUC: {auc:.3f}")

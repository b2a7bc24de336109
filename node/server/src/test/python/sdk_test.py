"""The official Python SDK as Debian packages it. PythonSdkTest starts the cluster."""

import os
import unittest

from azure.cosmos import cosmos_client, documents, errors

ITEMS = "dbs/python/colls/items"
EVERYWHERE = {"enableCrossPartitionQuery": True, "maxItemCount": 4}


class SdkTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        policy = documents.ConnectionPolicy()
        policy.SSLConfiguration = documents.SSLConfiguration()
        policy.SSLConfiguration.SSLCaCerts = os.environ["ORRERY_CA"]
        cls.client = cosmos_client.CosmosClient(
            os.environ["ORRERY_ENDPOINT"], {"masterKey": os.environ["ORRERY_KEY"]}, policy
        )
        cls.client.CreateDatabase({"id": "python"})
        cls.client.CreateContainer(
            "dbs/python",
            {"id": "items", "partitionKey": {"paths": ["/k"], "kind": "Hash"}},
            {"offerThroughput": 12000},
        )
        for n in range(20):
            cls.client.CreateItem(ITEMS, {"id": f"i{n}", "k": f"k{n % 7}", "n": n})

    def assert_status(self, status, call, *arguments):
        with self.assertRaises(errors.HTTPFailure) as refusal:
            call(*arguments)
        self.assertEqual(refusal.exception.status_code, status)

    def test_items_and_etags(self):
        link, key = ITEMS + "/docs/é 1", {"partitionKey": "x"}
        first = self.client.UpsertItem(ITEMS, {"id": "é 1", "k": "x", "v": 1})
        if_first = {"accessCondition": {"type": "IfMatch", "condition": first["_etag"]}}

        self.client.ReplaceItem(link, {**first, "v": 2}, dict(if_first))

        self.assert_status(412, self.client.ReplaceItem, link, first, dict(if_first))
        self.assertEqual(self.client.ReadItem(first["_self"], dict(key))["v"], 2)
        self.client.DeleteItem(link, dict(key))
        self.assert_status(404, self.client.ReadItem, link, dict(key))

    def test_queries_over_two_partitions(self):
        def rows(query):
            return list(self.client.QueryItems(ITEMS, query, dict(EVERYWHERE)))

        self.assertCountEqual(rows("SELECT VALUE c.n FROM c WHERE c.n < 9"), range(9))
        self.assertEqual(
            [row["n"] for row in rows("SELECT TOP 11 * FROM c ORDER BY c.n DESC")],
            list(range(19, 8, -1)),
        )
        self.assertEqual(rows("SELECT VALUE SUM(c.n) FROM c"), [190])

    def test_read_feed(self):
        self.assertEqual(len(list(self.client.ReadItems(ITEMS, {"maxItemCount": 3}))), 20)


if __name__ == "__main__":
    unittest.main()

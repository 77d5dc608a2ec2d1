print('{"verdict": "INVALID", "injection": false, "reason": "No."}')
